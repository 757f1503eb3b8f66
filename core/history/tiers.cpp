#include "history/tiers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace oreflow::history {
namespace {

Names column_names(Database& database, bool with_vectors) {
  Names names;
  for (Query row = database.query("SELECT name FROM columns WHERE is_vector <= ? ORDER BY id", with_vectors);
       row.next();)
    names.push_back(row.text(0));
  return names;
}

}  // namespace

Reaches read_reaches(Database& database) {
  Reaches reaches;
  Query row = database.query("SELECT kept_from_ms, done_until_ms FROM tiers ORDER BY tier");
  for (Reach& reach : reaches) {
    if (!row.next()) damaged();
    if (!row.is_null(0)) reach.kept_from = row.whole(0);
    if (!row.is_null(1)) reach.done_until = row.whole(1);
    for (const Ms time : {reach.kept_from, reach.done_until})
      if (time < -kNever || time > 2 * kNever) damaged();
  }
  return reaches;
}

std::optional<Ms> first_time(Database& database, const char* table, Ms from) {
  return database.whole(fmt::format("SELECT min(time_ms) FROM {} WHERE time_ms >= ?", table), from);
}

TierReader::TierReader(Database& database, const Names& columns)
    : database_(database), reaches_(read_reaches(database)) {
  selection_.place_of_id.assign(database.whole("SELECT count(*) FROM columns").value_or(0) + 1,
                                Selection::kUnwanted);
  for (const std::string& name : columns) {
    Query row = database.query("SELECT id, is_vector FROM columns WHERE name = ?", name);
    const std::int64_t id = row.next() ? row.whole(0) : 0;
    if (id < 0 || id >= std::ssize(selection_.place_of_id)) damaged();
    if (id != 0 && selection_.place(id) == Selection::kUnwanted) {
      selection_.place_of_id[id] = static_cast<int>(selection_.ids.size());
      selection_.has_vectors |= row.whole(1) != 0;
    }
    selection_.ids.push_back(id);
    selection_.is_angle.push_back(name.ends_with("_deg"));
  }
}

const std::vector<int>& TierReader::places(std::int64_t run) {
  const auto [known, is_new] = places_.try_emplace(run);
  std::vector<int>& found = known->second;
  if (!is_new) return found;
  Query row = database_.query("SELECT column_ids FROM runs WHERE id = ?", run);
  if (!row.next()) damaged();
  for (Unpacker ids{row.bytes(0)}; !ids.bytes.empty();) found.push_back(selection_.place(ids.count()));
  while (!found.empty() && found.back() == Selection::kUnwanted) found.pop_back();
  return found;
}

std::size_t TierReader::finer(std::size_t tier) const { return is_usable(tier - 1) ? tier - 1 : tier - 2; }

// Before this, the tier's roll-ups have lost the detail below them.
Ms TierReader::indivisible_until(std::size_t tier) const {
  return std::min(round_up(reaches_[finer(tier)].kept_from, kTiers[tier].width), reaches_[tier].done_until);
}

Ms TierReader::detail_at(Ms time) const {
  std::size_t tier = kCoarsest;
  while (tier > 0 && time >= indivisible_until(tier)) tier = finer(tier);
  return kTiers[tier].width;
}

void TierReader::add(Ms from, Ms to, Tally& tally, std::size_t tier) {
  if (from >= to) return;
  if (tier == 0) return add_samples(from, to, tally);
  const Ms width = kTiers[tier].width;
  for (Ms* end : {&from, &to})
    if (*end < indivisible_until(tier)) *end = round_up(*end - width / 2, width);
  const Ms first = round_up(from, width);
  const Ms last = std::min(round_down(to, width), reaches_[tier].done_until);
  if (first >= last) return add(from, to, tally, finer(tier));

  add(from, first, tally, finer(tier));
  for (Query row = database_.query(
           fmt::format("SELECT tallies{} FROM {} WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms",
                       selection_.has_vectors ? ", vectors" : "", kTiers[tier].table),
           first, last);
       row.next();) {
    tally.merge({row.bytes(0)});
    if (selection_.has_vectors) tally.merge_columns({row.bytes(1)});
  }
  add(last, to, tally, finer(tier));
}

void TierReader::add_samples(Ms from, Ms to, Tally& tally) {
  for (Query row = database_.query("SELECT run, quality, origin, held_ms, reason, cells FROM samples "
                                   "WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms",
                                   from, to);
       row.next();) {
    tally.add_sample(checked(row.whole(1), Quality::bad), checked(row.whole(2), Origin::simulated),
                     row.whole(3), row.bytes(4));
    Unpacker cells{row.bytes(5)};
    for (const int place : places(row.whole(0))) {
      const PackedCell cell = cells.cell();
      if (place != Selection::kUnwanted) tally.columns[place].add(cell, selection_.is_angle[place]);
    }
  }
}

std::optional<Ms> TierReader::next_time(Ms from) {
  for (std::size_t tier = kCoarsest; tier > 0; tier = finer(tier)) {
    const Ms until = indivisible_until(tier);
    if (from >= until) continue;
    const Ms half = kTiers[tier].width / 2;
    if (const auto start = first_time(database_, kTiers[tier].table, from - half); start && *start < until)
      return *start + half;
    from = until;
  }
  return first_time(database_, kTiers[0].table, from);
}

void roll_up(Database& database) {
  const Reaches reaches = read_reaches(database);
  for (std::size_t tier = 1; tier < kTiers.size(); ++tier) {
    const Ms width = kTiers[tier].width;
    const Ms over = round_down(reaches[0].done_until, width);
    if (over <= reaches[tier].done_until) return;
    TierReader reader(database, column_names(database, kTiers[tier].has_vectors));
    const std::size_t source = reader.finer(tier);
    for (auto next = first_time(database, kTiers[source].table, reaches[tier].done_until);
         next && *next < over;) {
      const Ms start = round_down(*next, width);
      Tally tally(reader.selection());
      reader.add(start, start + width, tally, source);
      database.run(fmt::format("INSERT INTO {} VALUES (?, ?, ?)", kTiers[tier].table), start,
                   Blob{tally.packed_tallies()}, Blob{tally.packed_columns(true)});
      next = first_time(database, kTiers[source].table, start + width);
    }
    database.run("UPDATE tiers SET done_until_ms = ? WHERE tier = ?", over, static_cast<int>(tier));
  }
}

}  // namespace oreflow::history
