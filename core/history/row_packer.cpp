#include "history/row_packer.hpp"

#include <utility>

#include "history/packing.hpp"

namespace oreflow::history {
namespace {

constexpr std::size_t kLongestText = 4096;

}  // namespace

// Stills without times are each a measurement of their own.
bool RowPacker::is_vector_due(ColumnState& column, const Stamp& stamp) const {
  if (column.vector_at_s && stamp.time_s && *stamp.time_s >= *column.vector_at_s &&
      *stamp.time_s < *column.vector_at_s + vector_every_s_ - 1e-4)
    return false;
  column.vector_at_s = stamp.time_s;
  return true;
}

std::string RowPacker::pack(const core::Row& row, const Moment& moment) {
  Packer packer;
  packer.bytes.reserve(usual_size_);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    ColumnState& column = columns_[i];
    const std::optional<Quality> quality = row.qualities[i];
    column.held += moment.held;
    if (!quality) {
      packer.tag(Form::nothing, quality);
      continue;
    }
    const Ms held = std::exchange(column.held, 0);
    const Cell& cell = row.cells[i];
    if (const auto number = cell.number()) {
      packer.number(*number, *quality);
    } else if (cell.text() != nullptr) {
      packer.tag(Form::text, quality);
      packer.text(std::string_view(*cell.text()).substr(0, kLongestText));
      packer.count(held);
    } else if (cell.vector() != nullptr && quality != Quality::bad && is_vector_due(column, row.sample)) {
      packer.tag(Form::vector, quality);
      packer.floats(*cell.vector());
    } else {
      packer.tag(Form::nothing, quality);
    }
  }
  usual_size_ = packer.bytes.size() + 16;
  return std::move(packer.bytes);
}

}  // namespace oreflow::history
