// What a history holds beside its samples: alarms, assays, labels, estimates and pictures.
#include <algorithm>

#include "history/database.hpp"
#include "history/history.hpp"
#include "history/packing.hpp"

namespace oreflow::history {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr Ms kUncappedLife = 200 * kDay;

void check_name(const std::string& name, const std::string& what) {
  if (name.empty() || name.size() > kLongestName)
    throw std::invalid_argument(what + " must have from 1 to " + std::to_string(kLongestName) + " letters");
}

void check(Period period, const std::string& who) {
  const Ms from = to_ms(period.from_s);
  const Ms to = to_ms(period.to_s);
  if (from == -kNever || to == kNever) throw std::invalid_argument("a start and an end are needed");
  if (from > to) throw std::invalid_argument("the period ends before it starts");
  if (!who.empty()) check_name(who, "a person's name");
}

std::int64_t changed(int rows, std::int64_t id, const std::string& what) {
  if (rows == 0) throw std::invalid_argument("there is no " + what + " " + std::to_string(id));
  return id;
}

std::int64_t store(Database& database, const Assay& assay) {
  check_name(assay.name, "an assay's name");
  check(assay.period, assay.who);
  if (!std::isfinite(assay.value)) throw std::invalid_argument("an assay's value must be a number");
  const Ms from = to_ms(assay.period.from_s);
  const Ms to = to_ms(assay.period.to_s);
  const auto same = database.whole("SELECT id FROM assays WHERE from_ms = ? AND to_ms = ? AND name = ?", from,
                                   to, assay.name);
  if (assay.id != 0 && same && *same != assay.id)
    throw std::invalid_argument("there is another assay '" + assay.name + "' for that period");
  if (const std::int64_t id = same.value_or(assay.id); id != 0)
    return changed(
        database.run("UPDATE assays SET name = ?, value = ?, from_ms = ?, to_ms = ?, who = ? WHERE id = ?",
                     assay.name, assay.value, from, to, assay.who, id),
        id, "assay");
  database.run("INSERT INTO assays VALUES (NULL, ?, ?, ?, ?, ?)", assay.name, assay.value, from, to,
               assay.who);
  return database.last_id();
}

std::optional<double> time_in(const Query& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(to_s(row.whole(column)));
}

Period period_in(const Query& row, int column) {
  return {to_s(row.whole(column)), to_s(row.whole(column + 1))};
}

}  // namespace

std::vector<PastAlarm> History::alarms(Period period, std::size_t most) {
  std::vector<PastAlarm> found;
  for (Query row = reading().query(
           "SELECT name, message, time_ms, acknowledged_ms, acknowledged_by, cleared_ms FROM alarms "
           "WHERE (cleared_ms IS NULL OR cleared_ms >= ?) AND time_ms < ? ORDER BY id DESC",
           to_ms(period.from_s), to_ms(period.to_s));
       found.size() < most && row.next();)
    found.push_back(
        {row.text(0), row.text(1), to_s(row.whole(2)), time_in(row, 3), row.text(4), time_in(row, 5)});
  std::ranges::reverse(found);
  return found;
}

std::vector<Assay> History::assays(Period period) {
  std::vector<Assay> found;
  for (Query row = reading().query("SELECT id, name, value, from_ms, to_ms, who FROM assays "
                                   "WHERE (to_ms > ?1 OR from_ms >= ?1) AND from_ms < ?2 "
                                   "ORDER BY from_ms, to_ms, name",
                                   to_ms(period.from_s), to_ms(period.to_s));
       row.next();)
    found.push_back({row.whole(0), row.text(1), row.number(2), period_in(row, 3), row.text(5)});
  return found;
}

std::vector<Label> History::labels(Period period) {
  std::vector<Label> found;
  for (Query row = reading().query("SELECT id, from_ms, to_ms, state, who FROM labels "
                                   "WHERE to_ms > ? AND from_ms < ? ORDER BY from_ms, id",
                                   to_ms(period.from_s), to_ms(period.to_s));
       row.next();)
    found.push_back({row.whole(0), period_in(row, 1), row.text(3), row.text(4)});
  return found;
}

std::vector<Estimate> History::estimates(const std::string& model, Period period) {
  std::vector<Estimate> found;
  for (Query row = reading().query("SELECT time_ms, value, typeof(value) = 'text', quality FROM estimates "
                                   "WHERE time_ms >= ? AND time_ms < ? AND model = ? ORDER BY time_ms",
                                   to_ms(period.from_s), to_ms(period.to_s), model);
       row.next();) {
    Estimate& estimate = found.emplace_back();
    estimate.time_s = to_s(row.whole(0));
    estimate.quality = checked(row.whole(3), Quality::bad);
    if (row.whole(2) != 0)
      estimate.value = row.text(1);
    else if (!row.is_null(1))
      estimate.value = row.number(1);
  }
  return found;
}

std::vector<double> History::picture_times(Period period) {
  std::vector<double> times;
  for (Query row =
           reading().query("SELECT time_ms FROM pictures WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms",
                           to_ms(period.from_s), to_ms(period.to_s));
       row.next();)
    times.push_back(to_s(row.whole(0)));
  return times;
}

std::optional<Picture> History::picture_near(double time_s) {
  Query row = reading().query(
      "SELECT time_ms, jpeg FROM pictures WHERE time_ms IN ("
      "(SELECT max(time_ms) FROM pictures WHERE time_ms <= ?1), "
      "(SELECT min(time_ms) FROM pictures WHERE time_ms > ?1)) ORDER BY abs(time_ms - ?1)",
      to_ms(time_s));
  if (!row.next()) return std::nullopt;
  return Picture{to_s(row.whole(0)), row.text(1)};
}

std::int64_t History::save(const Assay& assay) {
  Transaction saving(writing(), Transaction::Kind::write);
  const std::int64_t id = store(*database_, assay);
  saving.commit();
  return id;
}

void History::save(const std::vector<Assay>& assays) {
  Transaction saving(writing(), Transaction::Kind::write);
  for (const Assay& assay : assays) store(*database_, assay);
  saving.commit();
}

std::int64_t History::save(const Label& label) {
  check_name(label.state, "a state");
  check(label.period, label.who);
  const Ms from = to_ms(label.period.from_s);
  const Ms to = to_ms(label.period.to_s);
  if (from == to) throw std::invalid_argument("a marked stretch must end after it starts");
  Database& database = writing();
  if (label.id != 0)
    return changed(database.run("UPDATE labels SET from_ms = ?, to_ms = ?, state = ?, who = ? WHERE id = ?",
                                from, to, label.state, label.who, label.id),
                   label.id, "marked stretch");
  database.run("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?)", from, to, label.state, label.who);
  return database.last_id();
}

void History::save(const std::string& model, const std::vector<Estimate>& estimates) {
  if (model.empty()) throw std::invalid_argument("estimates need their model's name");
  Transaction saving(writing(), Transaction::Kind::write);
  for (const Estimate& estimate : estimates) {
    const auto insert = [&](const auto& value) {
      database_->run("INSERT OR REPLACE INTO estimates VALUES (?, ?, ?, ?)", to_ms(estimate.time_s), model,
                     value, static_cast<int>(estimate.quality));
    };
    estimate.value.text() != nullptr ? insert(*estimate.value.text()) : insert(estimate.value.number());
  }
  // A line that keeps no samples has no size cap to drop them.
  if (!estimates.empty() && !database_->whole("SELECT id FROM runs"))
    database_->run("DELETE FROM estimates WHERE time_ms < ?", to_ms(estimates.back().time_s) - kUncappedLife);
  saving.commit();
}

bool History::remove_assay(std::int64_t id) {
  return reading().run("DELETE FROM assays WHERE id = ?", id) > 0;
}
bool History::remove_label(std::int64_t id) {
  return reading().run("DELETE FROM labels WHERE id = ?", id) > 0;
}

}  // namespace oreflow::history
