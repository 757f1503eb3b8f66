#pragma once

#include "history/timeline.hpp"
#include "service/publication.hpp"

namespace oreflow::history {

// Turns a run's rows into bytes, in order.
class RowPacker {
 public:
  RowPacker(std::size_t columns, double vector_every_s)
      : columns_(columns), vector_every_s_(vector_every_s) {}

  std::string pack(const core::Row& row, const Moment& moment);

 private:
  struct ColumnState {
    Ms held = 0;  // since it last gave something: a window's answer stands for the samples that it skipped
    std::optional<double> vector_at_s;
  };

  bool is_vector_due(ColumnState& column, const Stamp& stamp) const;

  std::vector<ColumnState> columns_;
  double vector_every_s_;
  std::size_t usual_size_ = 0;
};

}  // namespace oreflow::history
