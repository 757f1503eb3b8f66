#pragma once

#include <oreflow/setting.hpp>

namespace oreflow {

inline constexpr std::size_t kMaxYamlBytes = 4U << 20U;
inline constexpr std::size_t kMaxYamlValues = 200'000;  // with aliases expanded
inline constexpr std::size_t kMaxYamlDepth = 32;

// One YAML document, with `<<` merges applied. Duplicate keys go to `errors`; what stops the
// reading is thrown, as a SettingError.
Setting parse_yaml(const std::string& text, const std::string& file, std::vector<SettingError>& errors);

}  // namespace oreflow
