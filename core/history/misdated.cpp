#include "history/misdated.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "history/tiers.hpp"

namespace oreflow::history {
namespace {

constexpr Tier kCoarse = kTiers[kCoarsest];

std::optional<Ms> last_time(Database& database, const char* table, Ms until) {
  return database.whole(fmt::format("SELECT max(time_ms) FROM {} WHERE time_ms <= ?", table), until);
}

// Assays stay, since the laboratory has its own clock.
void move_rows(Database& database, Ms from, Ms shift) {
  database.run(
      "UPDATE samples SET stamp_s = coalesce(stamp_s, time_ms / 1000.0), time_ms = time_ms - ?2 "
      "WHERE time_ms >= ?1",
      from, shift);
  constexpr std::array<std::pair<const char*, const char*>, 9> kTimes{{{"pictures", "time_ms"},
                                                                       {"estimates", "time_ms"},
                                                                       {"runs", "from_ms"},
                                                                       {"runs", "to_ms"},
                                                                       {"labels", "from_ms"},
                                                                       {"labels", "to_ms"},
                                                                       {"alarms", "time_ms"},
                                                                       {"alarms", "acknowledged_ms"},
                                                                       {"alarms", "cleared_ms"}}};
  for (const auto& [table, column] : kTimes)
    database.run(fmt::format("UPDATE OR REPLACE {0} SET {1} = {1} - ?2 WHERE {1} >= ?1", table, column), from,
                 shift);
}

// Roll-ups are moved too, or else are left to be made again from the samples.
void move_tiers(Database& database, Ms from, Ms shift, Ms end, bool with_roll_ups) {
  Reaches reaches = read_reaches(database);
  reaches[0].done_until = end;
  for (std::size_t tier = 0; tier < kTiers.size(); ++tier) {
    const char* table = kTiers[tier].table;
    Ms done_until = reaches[tier].done_until - shift;
    if (tier > 0 && with_roll_ups) {
      database.run(fmt::format("UPDATE {} SET time_ms = time_ms - ? WHERE time_ms >= ?", table), shift, from);
    } else if (tier > 0) {
      done_until = std::min(reaches[tier].done_until, round_down(from - shift, kCoarse.width));
      database.run(fmt::format("DELETE FROM {} WHERE time_ms >= ?", table), done_until);
    }
    const Ms kept_from = reaches[tier].kept_from;
    database.run("UPDATE tiers SET kept_from_ms = ?, done_until_ms = ? WHERE tier = ?",
                 std::min({kept_from, std::max(kept_from, from) - shift, done_until}), done_until,
                 static_cast<int>(tier));
  }
}

}  // namespace

Ms move_back_misdated(Database& database, const Moment& moment, Ms end, Ms fixed_before) {
  const std::optional<Ms> first_sample = first_time(database, kTiers[0].table, moment.time + 1);
  if (!first_sample) return 0;
  // Roll-ups whose samples the size cap has dropped cannot be made again, and must start at round times.
  const Ms first_roll_up = first_time(database, kCoarse.table, moment.time + 1).value_or(kNever);
  const bool has_lost_samples = first_roll_up < read_reaches(database)[0].kept_from;
  const Ms from = has_lost_samples ? first_roll_up : *first_sample;
  const Ms step = has_lost_samples ? kCoarse.width : 1;
  std::optional<Ms> before = last_time(database, kTiers[0].table, moment.time);
  if (!before) before = last_time(database, kCoarse.table, moment.time);
  // With nothing before it there is no sign of a jump, and the clock may be wrong now.
  if (from < fixed_before || (!before && end - from > kDay)) return 0;

  const Ms needed = end - 1 - (moment.time - std::max<Ms>(1, moment.held));
  const Ms shift = round_down(std::min(needed, from - 1 - before.value_or(-kNever)), step);
  if (needed - shift > std::min(needed / 10, 2 * kCoarse.width + kClockSlack)) return 0;
  move_rows(database, (moment.time + from + 1) / 2, shift);
  move_tiers(database, from, shift, end, has_lost_samples);
  return shift;
}

}  // namespace oreflow::history
