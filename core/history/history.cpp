// Reading samples and their summaries.
#include "history/history.hpp"

#include <algorithm>
#include <utility>

#include "history/tiers.hpp"

namespace oreflow::history {
namespace {

// A reader that stays in one transaction keeps the write-ahead log from being reused. So a page is read, and
// only then shown to a visitor, who may be slow.
constexpr std::size_t kPage = 256;

Cell cell_of(const PackedCell& packed) {
  if (packed.form == Form::nothing) return {};
  if (packed.form == Form::text) return std::string(packed.bytes);
  if (packed.form == Form::vector) return unpack_floats(packed.bytes);
  return packed.number;
}

void unpack(Unpacker cells, const std::vector<int>& places, const Selection& selection, Entry& entry) {
  const std::size_t width = selection.ids.size();
  entry.qualities.assign(width, std::nullopt);
  for (std::size_t i = width; i-- > 0;) entry.cells.set(i, {});
  for (const int place : places) {
    const PackedCell cell = cells.cell();
    if (place == Selection::kUnwanted) continue;
    entry.cells.set(place, cell_of(cell));
    entry.qualities[place] = cell.quality;
  }
  for (std::size_t i = 0; i < width; ++i) {
    const int place = selection.place(selection.ids[i]);
    if (place == Selection::kUnwanted || static_cast<std::size_t>(place) == i) continue;
    entry.cells.set(i, entry.cells[place]);
    entry.qualities[i] = entry.qualities[place];
  }
}

// Fills the page from its start, and gives the number of entries.
std::size_t read_page(Database& database, Ms from, Ms to, const Names& columns, std::vector<Entry>& page) {
  const Transaction snapshot(database, Transaction::Kind::read);
  TierReader reader(database, columns);
  Query row = database.query(
      "SELECT time_ms, run, quality, origin, reason, frame, clip, coalesce(samples.source, runs.source), "
      "cells FROM samples CROSS JOIN runs ON runs.id = run WHERE time_ms >= ? AND time_ms < ? "
      "ORDER BY time_ms LIMIT ?",
      from, to, std::ssize(page));
  std::size_t count = 0;
  for (; row.next(); ++count) {
    Entry& entry = page[count];
    entry.sample.time_s = to_s(row.whole(0));
    entry.sample.wall_clock = true;
    entry.run = row.whole(1);
    entry.verdict.quality = checked(row.whole(2), Quality::bad);
    entry.sample.origin = checked(row.whole(3), Origin::simulated);
    entry.verdict.reason = row.bytes(4);
    entry.sample.sequence = row.whole(5);
    entry.sample.clip = row.whole(6);
    entry.sample.source = row.bytes(7);
    unpack({row.bytes(8)}, reader.places(entry.run), reader.selection(), entry);
  }
  return count;
}

Summary summarise(TierReader& reader, Ms from, Ms to) {
  Tally tally(reader.selection());
  reader.add(from, to, tally);
  return tally.summary({to_s(from), to_s(to)});
}

// Each is a multiple of the roll-ups that are shorter.
Ms round_step(Ms from, Ms to, int points, Ms least) {
  for (const Ms step :
       {10,       20,       50,       100,      200,        500,        1'000,      2'000,     5'000,
        10'000,   15'000,   20'000,   30'000,   60'000,     120'000,    180'000,    300'000,   600'000,
        1200'000, 1800'000, 3600'000, 7200'000, 10'800'000, 21'600'000, 43'200'000, 86'400'000})
    if (step >= least && round_up(to, step) - round_down(from, step) <= points * step) return step;
  return round_up((to - from) / (points - 1) + 1, kDay);
}

}  // namespace

History::History(std::filesystem::path line_folder) : folder_(std::move(line_folder)) {}
History::History(History&& other) noexcept = default;
History::~History() = default;

Database& History::reading() {
  if (database_ && database_->is_outdated()) database_.reset();
  if (database_ && !database_->in_memory()) return *database_;
  if (auto opened = Database::open(folder_ / kFileName)) database_ = std::move(opened);
  if (!database_) database_ = Database::create("");
  return *database_;
}

Database& History::writing() {
  if (!database_ || !database_->is_in_place()) database_ = Database::create(folder_ / kFileName);
  return *database_;
}

std::optional<Period> History::extent() {
  Database& database = reading();
  const Transaction snapshot(database, Transaction::Kind::read);
  const Reaches reaches = read_reaches(database);
  std::size_t tier = 0;
  while (tier < kCoarsest && reaches[tier].kept_from != -kNever) ++tier;
  const auto first = first_time(database, kTiers[tier].table);
  if (!first) return std::nullopt;
  return Period{to_s(*first), to_s(reaches[0].done_until)};
}

std::optional<Period> History::sample_extent() {
  Query row =
      reading().query("SELECT (SELECT min(time_ms) FROM samples), (SELECT max(time_ms) FROM samples)");
  if (!row.next() || row.is_null(0)) return std::nullopt;
  return Period{to_s(row.whole(0)), to_s(row.whole(1) + 1)};
}

void History::samples(Period period, const Names& columns, const std::function<bool(const Entry&)>& visit) {
  // It would never catch up with a line that writes faster than the visitor reads.
  const Ms to = std::min(to_ms(period.to_s), read_reaches(reading())[0].done_until);
  std::vector<Entry> page(kPage);
  std::pair<std::int64_t, std::uint64_t> clip{0, 0};
  for (Ms from = to_ms(period.from_s);;) {
    const std::size_t count = read_page(*database_, from, to, columns, page);
    for (std::size_t i = 0; i < count; ++i) {
      Entry& entry = page[i];
      const std::pair its_clip(entry.run, entry.sample.clip);
      entry.sample.starts_clip = std::exchange(clip, its_clip) != its_clip;
      if (!visit(entry)) return;
    }
    if (count < page.size()) return;
    from = to_ms(page.back().sample.time_s.value_or(0)) + 1;
  }
}

Summary History::summary(Period period, const Names& columns) {
  Database& database = reading();
  const Transaction snapshot(database, Transaction::Kind::read);
  TierReader reader(database, columns);
  return summarise(reader, to_ms(period.from_s), to_ms(period.to_s));
}

void History::summaries(Period period, double interval_s, const Names& columns,
                        const std::function<bool(const Summary&)>& visit) {
  const Ms step = to_ms(interval_s);
  if (step < 1) throw std::invalid_argument("an interval must be a millisecond or longer");
  Ms from = to_ms(period.from_s);
  const Ms to = to_ms(period.to_s);
  const Ms origin = from == -kNever ? 0 : from;
  const Ms end = std::min(to, read_reaches(reading())[0].done_until);
  for (std::vector<Summary> page; from < end; page.clear()) {
    {
      const Transaction snapshot(*database_, Transaction::Kind::read);
      TierReader reader(*database_, columns);
      while (page.size() < kPage && from < end) {
        from = reader.next_time(from).value_or(end);
        if (from >= end) break;
        const Ms start = origin + round_down(from - origin, step);
        from = std::min(start + step, to);
        page.push_back(summarise(reader, start, from));
      }
    }
    for (const Summary& summary : page)
      if (summary.sample_count() > 0 && !visit(summary)) return;
  }
}

std::vector<Summary> History::trend(Period period, int points, const Names& columns) {
  if (points < 1 || points > kMaxPoints)
    throw std::invalid_argument("a trend has from 1 to " + std::to_string(kMaxPoints) + " points");
  Ms from = to_ms(period.from_s);
  Ms to = to_ms(period.to_s);
  if (from > to) throw std::invalid_argument("the period ends before it starts");
  if (from == -kNever || to == kNever) {
    const std::optional<Period> known = extent();
    if (!known) return {};
    if (from == -kNever) from = to_ms(known->from_s);
    if (to == kNever) to = to_ms(known->to_s);
  }
  if (from >= to) return {};
  Database& database = reading();
  const Transaction snapshot(database, Transaction::Kind::read);
  TierReader reader(database, columns);
  if (points == 1) return {summarise(reader, from, to)};
  // A step shorter than the time between samples would show gaps where there are none.
  const auto pace = database.whole(
      "SELECT avg(held_ms) FROM (SELECT held_ms FROM samples WHERE time_ms >= ? AND time_ms < ? LIMIT 20) "
      "WHERE held_ms > 0",
      from, to);
  const Ms step = round_step(from, to, points, std::max(reader.detail_at(from), pace.value_or(0)));
  std::vector<Summary> summaries;
  summaries.reserve(points);
  for (Ms start = round_down(from, step); start < to; start += step)
    summaries.push_back(summarise(reader, start, start + step));
  return summaries;
}

}  // namespace oreflow::history
