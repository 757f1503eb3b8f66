#pragma once

#include <oreflow/setting.hpp>

namespace oreflow {

inline constexpr std::size_t kMaxYamlBytes = 4U << 20U;
inline constexpr std::size_t kMaxYamlValues = 200'000;  // with aliases expanded
inline constexpr std::size_t kMaxYamlDepth = 32;

// Counts what aliases, includes or parameters multiply, before it is copied.
class YamlBudget {
 public:
  // `counted` ends the message: "with aliases expanded". `files` multiplies the limits of values and bytes.
  explicit YamlBudget(std::string counted, std::size_t files = 1)
      : counted_(std::move(counted)), files_(files) {}
  // For the setting and all inside it, standing at that depth. Throws SettingError past a limit.
  void spend(const Setting& setting, const Location& where, std::size_t depth = 0);

 private:
  std::string counted_;
  std::size_t files_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// One YAML document, with `<<` merges applied. Duplicate keys go to `errors`; what stops the
// reading is thrown, as a SettingError.
Setting parse_yaml(const std::string& text, const std::string& file, std::vector<SettingError>& errors);

}  // namespace oreflow
