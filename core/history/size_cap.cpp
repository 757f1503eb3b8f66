#include "history/size_cap.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "history/tiers.hpp"

namespace oreflow::history {
namespace {

constexpr int kMostCuts = 40;
constexpr int kMostRowsInACut = 200;

struct Table {
  const char* name;
  double life;  // how many times as long as samples it is kept
  std::optional<std::size_t> tier;
};
constexpr std::array<Table, 7> kTables{{{kTiers[0].table, 1, 0},
                                        {kTiers[1].table, 10, 1},
                                        {kTiers[2].table, 100, 2},
                                        {kTiers[3].table, 1000, 3},
                                        {"pictures", 30},
                                        {"estimates", 100},
                                        {"alarms", 1000}}};

// A tier stays until the coarser ones have been made from it.
Ms needed_from(const Table& table, const Reaches& reaches) {
  if (!table.tier) return reaches[0].done_until;
  return reaches[*table.tier < 2 ? 2 : kCoarsest].done_until;
}

// A long pause does not count, or a clock that is years ahead would make all true history the first to go. A
// pause that is most of the age covers its middle.
Ms age(Database& database, Ms oldest, Ms now) {
  const Ms middle = oldest + (now - oldest) / 2;
  const Ms before =
      database.whole("SELECT max(time_ms) FROM rollups_10min WHERE time_ms BETWEEN ? AND ?", oldest, middle)
          .value_or(oldest);
  const Ms pause = first_time(database, kTiers[kCoarsest].table, middle).value_or(now) - before;
  return now - oldest - (pause > kDay ? pause - kTiers[kCoarsest].width : 0);
}

// Cuts the old end off the table that has most outlived its share. False if none can spare anything.
bool cut(Database& database) {
  const Reaches reaches = read_reaches(database);
  const Ms now = reaches[0].done_until;
  const Table* chosen = nullptr;
  Ms chosen_oldest = 0;
  double longest = 0;
  for (const Table& table : kTables) {
    const Ms oldest = first_time(database, table.name).value_or(now);
    if (const double lived = static_cast<double>(age(database, oldest, now)) / table.life; lived > longest) {
      longest = lived;
      chosen = &table;
      chosen_oldest = oldest;
    }
  }
  // Rather over the cap for a minute than lose months of roll-ups to a burst of samples.
  if (chosen == nullptr || chosen_oldest >= needed_from(*chosen, reaches)) return false;
  const Ms last_row = database
                          .whole(fmt::format("SELECT time_ms FROM {} ORDER BY time_ms LIMIT 1 OFFSET {}",
                                             chosen->name, kMostRowsInACut))
                          .value_or(now);
  const Ms until =
      1 + std::min({last_row, chosen_oldest + (now - chosen_oldest) / 20, needed_from(*chosen, reaches) - 1});
  database.run(fmt::format("DELETE FROM {} WHERE time_ms < ?", chosen->name), until);
  if (chosen->tier)
    database.run("UPDATE tiers SET kept_from_ms = ? WHERE tier = ?", until, static_cast<int>(*chosen->tier));
  if (chosen->tier == kCoarsest) database.run("DELETE FROM runs WHERE to_ms <= ?", until);
  return true;
}

}  // namespace

SizeCap::SizeCap(double megabytes) {
  const auto all = static_cast<std::int64_t>(megabytes * 1e6) / Database::kPageBytes;
  log_pages_ = std::min<std::int64_t>(1000, all / 16);
  pages_ = all - 3 * log_pages_;
}

void SizeCap::prepare(Database& database) const {
  database.script(fmt::format("PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}", log_pages_,
                              2 * log_pages_ * Database::kPageBytes));
}

bool SizeCap::is_log_overgrown(const Database& database) const {
  return database.log_bytes() > static_cast<std::uintmax_t>(16 * log_pages_ * Database::kPageBytes);
}

void SizeCap::enforce(Database& database) const {
  const auto pages = [&](const char* pragma) { return database.whole(pragma).value_or(0); };
  const std::int64_t excess = pages("PRAGMA page_count") - pages_;
  if (excess <= 0) return;
  for (int cuts = 0; cuts < kMostCuts && pages("PRAGMA freelist_count") < excess && cut(database);) ++cuts;
  database.script(fmt::format("PRAGMA incremental_vacuum({})", excess));
}

}  // namespace oreflow::history
