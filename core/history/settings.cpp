#include "history/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow::history {

Settings read_settings(const Setting* setting) {
  Settings settings;
  if (setting == nullptr || setting->kind == Setting::Kind::null) return settings;
  if (setting->kind != Setting::Kind::map) {
    read(*setting, settings.on);
    return settings;
  }
  std::vector<std::string> known;
  const auto take = [&](const char* key, double& value, double least, double most) {
    known.emplace_back(key);
    const Setting* given = setting->find(key);
    if (given == nullptr) return;
    read(*given, value);
    if (!(value >= least && value <= most))
      throw SettingError(given->where, fmt::format("history: {} must be from {} to {}", key, least, most));
  };
  take("max_mb", settings.max_mb, 2, 1e7);
  take("vector_every_s", settings.vector_every_s, 0, 86400);
  take("picture_every_s", settings.picture_every_s, 0, 86400);
  for (const Setting& key : setting->keys)
    if (std::ranges::count(known, key.text) == 0)
      throw SettingError(key.where, "history: unknown key '" + key.text + "'" + suggestion(key.text, known));
  return settings;
}

}  // namespace oreflow::history
