#pragma once

#include <filesystem>
#include <oreflow/yaml.hpp>

namespace oreflow::core {

// As parse_yaml.
Setting read_yaml_file(const std::filesystem::path& path, std::vector<SettingError>& errors);

}  // namespace oreflow::core
