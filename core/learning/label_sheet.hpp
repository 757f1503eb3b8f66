#pragma once

#include "learning/labels.hpp"

namespace oreflow::core {

// The rows of a sheet that belong with some samples, and to no others.
struct RowGroup {
  Rows samples;
  std::vector<std::size_t> rows;
};

struct SheetTimes {
  const std::vector<double>* at = nullptr;  // when a composite ends, or a state begins
  const std::vector<double>* start = nullptr;
  const std::vector<double>* end = nullptr;
};

// Oldest first, in the sheet's own time.
std::vector<Stretch> stretches_of(const std::vector<std::size_t>& rows, const SheetTimes& times,
                                  const LabelOptions& options, Task task, const Matches& matches);

// Sets entry_of for the group's samples, and for numbers window_s.
void match_by_time(const std::vector<Sample>& samples, const RowGroup& group, const SheetTimes& times,
                   const LabelOptions& options, Task task, Matches& matches);

// A table of labels, such as a laboratory's sheet, whose rows name files, clips, folders, frames or times.
class LabelSheet {
 public:
  // Throws where it cannot be read or has no target column.
  LabelSheet(TableReader& reader, const LabelOptions& options, const std::string& preferred_target, Log log);
  // Of a table at hand, whose name for messages is `options.table`.
  LabelSheet(Table table, TableReader& reader, LabelOptions options, const std::string& preferred_target,
             Log log);

  // The entries, not yet matched to samples.
  Matches entries() const;
  // Throws where the rows describe no sample, or one sample in two ways.
  Matches match(const std::vector<Sample>& samples, Task task) const;
  // Of the entries that have a value, without the lag. Throws where the sheet has no clock times.
  std::vector<Stretch> clock_stretches(Task task) const;

 private:
  const TableColumn* column(const std::string& name) const;
  std::vector<RowGroup> groups_by_name(const std::vector<Sample>& samples) const;
  void match_whole(const RowGroup& group, Matches& matches) const;

  LabelOptions options_;
  Log log_;
  Table table_;
  const TableColumn* target_ = nullptr;
};

}  // namespace oreflow::core
