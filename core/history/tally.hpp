// Sums that can be merged, and so stored as roll-ups.
#pragma once

#include "history/history.hpp"
#include "history/packing.hpp"

namespace oreflow::history {

struct ColumnTally {
  std::uint64_t count = 0;
  std::uint64_t good = 0;
  double sum = 0;  // or an angle's cosines
  double sines = 0;
  double least = INFINITY;
  double most = -INFINITY;
  std::vector<double> elements;
  std::map<std::string, std::uint64_t, std::less<>> held_ms;

  void add(const PackedCell& cell, bool is_angle);
  void merge(Unpacker packed);
  std::string packed() const;
  ColumnSummary summary(bool is_angle) const;

 private:
  void add_text(std::string_view text, std::uint64_t for_ms);
  void add_elements(std::string_view floats, double weight);
};

// The columns that a reader wants.
struct Selection {
  static constexpr int kUnwanted = -1;

  std::vector<std::int64_t> ids;  // 0 for one that the history lacks
  std::vector<bool> is_angle;
  std::vector<int> place_of_id;  // the first, where a column is wanted twice
  bool has_vectors = false;

  int place(std::uint64_t id) const { return id < place_of_id.size() ? place_of_id[id] : kUnwanted; }
};

struct Tally {
  explicit Tally(const Selection& wanted) : selection(wanted), columns(wanted.ids.size()) {}

  void add_sample(Quality quality, Origin origin, std::uint64_t for_ms, std::string_view why);
  // A roll-up is two blobs, so that a trend need not read long vectors.
  void merge(Unpacker tallies);
  void merge_columns(Unpacker packed);
  std::string packed_tallies() const;
  std::string packed_columns(bool vectors) const;
  Summary summary(Period period) const;

  const Selection& selection;
  std::array<std::uint64_t, 3> samples{};
  std::array<std::uint64_t, 3> held_ms{};
  unsigned origins = 0;
  std::string latest_reason;
  std::vector<ColumnTally> columns;
};

}  // namespace oreflow::history
