#pragma once

#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow::core {

struct Graph;
struct Slot;

// What a line made of one sample, in its publication's columns.
struct Row {
  Sample sample;
  Verdict verdict;  // the worst of its values
  Record cells;
  // By column. Empty where the column's node skipped this sample, as a window does until it is full.
  std::vector<std::optional<Quality>> qualities;
};

// The columns that a line shows to the outside: those of the records that a sink, an alarm, a trainable node
// or nobody reads, and predictions. Of two columns with one name, the later gets its node's name and a dot in
// front.
class Publication {
 public:
  struct Column : ColumnInfo {
    std::string node;
    bool only_learned_from = false;  // no sink shows it, and no alarm watches it
  };

  explicit Publication(const Graph& graph);

  const std::vector<Column>& columns() const { return columns_; }
  // Empty where every node skipped the sample.
  std::optional<Row> row(const Slot& slot) const;

 private:
  struct Part {
    std::size_t node;
    std::size_t output;
    std::size_t width;
  };
  std::vector<Part> parts_;
  std::vector<Column> columns_;
};

}  // namespace oreflow::core
