#include "tracking/settings.hpp"

#include <fmt/core.h>

#include <oreflow/param.hpp>
#include <sstream>

#include "learning/files.hpp"

namespace oreflow::tracking {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLagFile = "assay-lag-1";  // the number is that of its format
constexpr double kLongestS = 7 * 86'400;

// Relative to the plant file.
std::string path_in(const Setting& given) {
  std::string path;
  read(given, path);
  return fs::path(given.where.file).parent_path() / path;
}

template <class Number>
std::optional<Number> number_under(const Setting& map, const char* key, Range range) {
  const Setting* given = map.find(key);
  if (given == nullptr) return std::nullopt;
  Number number = 0;
  read(*given, number);
  if (number < range.min || number > range.max)
    throw SettingError(given->where, fmt::format("{}: {} is out of range (use {} to {})", key, number,
                                                 range.min, range.max));
  return number;
}

void read_assays(const Setting& assays, Settings& settings) {
  if (assays.kind != Setting::Kind::map) {
    settings.file = path_in(assays);
    return;
  }
  core::Errors errors;
  core::refuse_other_keys(assays,
                          {"file", "column", "lag_s", "interval_s", "recent", "drift_factor", "max_bias",
                           "sheet", "date_order", "decimal", "time_zone", "encoding"},
                          errors);
  if (!errors.empty()) throw SettingError(errors.front());
  if (const Setting* file = assays.find("file")) settings.file = path_in(*file);
  TableReader::Options& reading = settings.reading;
  for (const auto& [key, text] :
       {std::pair("column", &settings.column), std::pair("sheet", &reading.sheet),
        std::pair("date_order", &reading.date_order), std::pair("decimal", &reading.decimal),
        std::pair("time_zone", &reading.time_zone), std::pair("encoding", &reading.encoding)})
    if (const Setting* given = assays.find(key)) read(*given, *text);
  settings.lag_s = number_under<double>(assays, "lag_s", {0, kLongestS});
  settings.interval_s = number_under<double>(assays, "interval_s", {1, kLongestS});
  settings.recent = number_under<int>(assays, "recent", {3, 100}).value_or(settings.recent);
  settings.drift_factor =
      number_under<double>(assays, "drift_factor", {1, 1000}).value_or(settings.drift_factor);
  settings.max_bias = number_under<double>(assays, "max_bias", {0, 1e12});
}

}  // namespace

Settings read_settings(const core::LineSpec& spec) {
  Settings settings;
  if (const Setting* assays = spec.options.find("assays")) read_assays(*assays, settings);
  if (const Setting* shadow = spec.options.find("shadow")) settings.shadow = path_in(*shadow);
  return settings;
}

double kept_lag_s(const fs::path& line_folder) {
  double lag_s = 0;
  if (fs::exists(line_folder / kLagFile))
    std::istringstream(core::read_bytes(line_folder / kLagFile)) >> lag_s;
  return lag_s;
}

void keep_lag(const fs::path& line_folder, double lag_s) {
  if (lag_s != kept_lag_s(line_folder))
    core::replace_file(line_folder / kLagFile, fmt::format("{}\n", lag_s));
}

}  // namespace oreflow::tracking
