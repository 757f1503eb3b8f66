// The keys `assays` and `shadow` of a line in a plant file.
#pragma once

#include <filesystem>
#include <optional>
#include <oreflow/table_reader.hpp>

#include "service/line_spec.hpp"

namespace oreflow::tracking {

struct Settings {
  std::string file;  // the laboratory's sheet, or empty
  TableReader::Options reading;
  std::string column;  // the assay that the main target is tracked against, if it has another name
  std::optional<double> lag_s;
  std::optional<double> interval_s;
  int recent = 8;
  double drift_factor = 2;
  std::optional<double> max_bias;
  std::string shadow;  // a model's folder, or empty
};

// Throws SettingError.
Settings read_settings(const core::LineSpec& spec);

// The lag is kept in the line's folder, so that training from its history uses the same. 0 where none is.
double kept_lag_s(const std::filesystem::path& line_folder);
void keep_lag(const std::filesystem::path& line_folder, double lag_s);

}  // namespace oreflow::tracking
