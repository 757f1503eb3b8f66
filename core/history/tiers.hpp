// Samples, and ever coarser roll-ups of them. A roll-up is made from the file once its time is over, so
// nothing waits in memory that a crash could lose. All of this is for use inside a transaction.
#pragma once

#include "history/database.hpp"
#include "history/tally.hpp"

namespace oreflow::history {

struct Tier {
  const char* table;
  Ms width;
  bool has_vectors;
};
inline constexpr std::array<Tier, 4> kTiers{{{"samples", 1, true},
                                             {"rollups_5s", 5'000, false},
                                             {"rollups_1min", 60'000, true},
                                             {"rollups_10min", 600'000, true}}};
inline constexpr std::size_t kCoarsest = kTiers.size() - 1;

// The stretch for which a tier is complete.
struct Reach {
  Ms kept_from = -kNever;
  Ms done_until = -kNever;
};
using Reaches = std::array<Reach, kTiers.size()>;
Reaches read_reaches(Database& database);
std::optional<Ms> first_time(Database& database, const char* table, Ms from = -kNever);

// Adds up the chosen columns over any stretch, from the coarsest tiers that fit.
class TierReader {
 public:
  TierReader(Database& database, const Names& columns);

  const Selection& selection() const { return selection_; }
  // For each cell of a run's samples, its place in the selection.
  const std::vector<int>& places(std::int64_t run);

  void add(Ms from, Ms to, Tally& tally, std::size_t tier = kCoarsest);
  // The first moment from then on at which `add` would find something.
  std::optional<Ms> next_time(Ms from);
  // The width of the finest tier that still has that moment.
  Ms detail_at(Ms time) const;
  // The next tier down that has what is wanted.
  std::size_t finer(std::size_t tier) const;

 private:
  bool is_usable(std::size_t tier) const { return kTiers[tier].has_vectors || !selection_.has_vectors; }
  Ms indivisible_until(std::size_t tier) const;
  void add_samples(Ms from, Ms to, Tally& tally);

  Database& database_;
  Reaches reaches_;
  Selection selection_;
  std::map<std::int64_t, std::vector<int>> places_;
};

// Makes the roll-ups whose time is over.
void roll_up(Database& database);

}  // namespace oreflow::history
