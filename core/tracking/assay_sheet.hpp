#pragma once

#include "history/history.hpp"
#include "learning/labels.hpp"

namespace oreflow::tracking {

// A laboratory's sheet, every number column of which is kept as assays in a line's history.
class AssaySheet {
 public:
  explicit AssaySheet(core::LabelOptions options) : options_(std::move(options)) {}

  // Throws with the file and the cause.
  std::vector<history::Assay> read(TableReader& reader) const;
  // Reads it if it has changed. Assays that it gave before, and no longer has between its first and last
  // times, are removed. One that cannot be read changes nothing, and sets `error`.
  void copy_to(history::History& history, TableReader& reader);

  const std::string& path() const { return options_.table; }
  std::size_t assays() const { return assays_; }
  const std::string& error() const { return error_; }

 private:
  core::LabelOptions options_;
  std::optional<std::pair<std::filesystem::file_time_type, std::uintmax_t>> seen_;
  std::size_t assays_ = 0;
  std::string error_;
};

}  // namespace oreflow::tracking
