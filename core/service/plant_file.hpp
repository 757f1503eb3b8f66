#pragma once

#include "service/roster.hpp"

namespace oreflow::core {

// Whether that is a YAML file with `lines:`.
bool is_plant_file(const std::string& path);
// Also one whose `lines:` is misspelt or missing.
bool is_plant_file(const Setting& root);

// Drafts with a spec and no document yet. Overrides from `defaults:` name no line. Throws SettingError where
// the file as a whole is wrong.
std::vector<Draft> read_plant_file(const Setting& root, const std::filesystem::path& path, Errors& errors);

}  // namespace oreflow::core
