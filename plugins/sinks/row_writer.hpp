#pragma once

#include <oreflow/record.hpp>
#include <span>

namespace oreflow::sinks {

using Row = std::span<const Cell* const>;

// A table in some file format. Every failure is a Fatal.
class RowWriter {
 public:
  virtual ~RowWriter() = default;

  // `measured` rows are worth keeping even if the run fails.
  virtual void write(Row row, bool measured) = 0;
  // As Node::finish.
  virtual void finish(bool succeeded) = 0;
};

}  // namespace oreflow::sinks
