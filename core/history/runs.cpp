#include "history/runs.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "history/packing.hpp"

namespace oreflow {
NLOHMANN_JSON_SERIALIZE_ENUM(ColumnKind, {{ColumnKind::number, "number"},
                                          {ColumnKind::text, "text"},
                                          {ColumnKind::vector, "vector"}})
}

namespace oreflow::history {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, help, kind, node, only_learned_from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run::Node, type, version, settings, inputs, site_settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, graph, model, columns, nodes)

namespace {

Run setup_from(std::string_view json) try {
  return nlohmann::json::parse(json).get<Run>();
} catch (const nlohmann::json::exception&) {
  damaged();
}

}  // namespace

std::int64_t begin_run(Database& database, const Run& run, Ms from, const std::string& source) {
  Packer ids;
  for (const Column& column : run.columns) {
    database.run(
        "INSERT INTO columns(name, is_vector) VALUES (?1, ?2) "
        "ON CONFLICT(name) DO UPDATE SET is_vector = max(is_vector, ?2)",
        column.name, column.kind == ColumnKind::vector);
    ids.count(database.whole("SELECT id FROM columns WHERE name = ?", column.name).value_or(0));
  }
  // A line that keeps restarting stores its settings once.
  const std::string json = nlohmann::json(run).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::optional<std::int64_t> setup = database.whole("SELECT id FROM setups WHERE json = ?", json);
  if (!setup) {
    database.run("INSERT INTO setups(json) VALUES (?)", json);
    setup = database.last_id();
  }
  database.run(
      "UPDATE runs SET to_ms = (SELECT done_until_ms FROM tiers WHERE tier = 0) "
      "WHERE id = (SELECT max(id) FROM runs)");
  database.run("INSERT INTO runs(from_ms, setup, source, column_ids) VALUES (?, ?, ?, ?)", from, setup,
               source, Blob{ids.bytes});
  return database.last_id();
}

std::vector<Run> History::runs(Period period) {
  std::vector<Run> found;
  std::map<std::int64_t, Run> setups;
  for (Query row =
           reading().query("SELECT runs.id, from_ms, coalesce(to_ms, done_until_ms) AS until, setup, json "
                           "FROM runs JOIN setups ON setups.id = setup JOIN tiers ON tier = 0 "
                           "WHERE until > ? AND from_ms < ? ORDER BY runs.id",
                           to_ms(period.from_s), to_ms(period.to_s));
       row.next();) {
    const auto [setup, is_new] = setups.try_emplace(row.whole(3));
    if (is_new) setup->second = setup_from(row.bytes(4));
    Run& run = found.emplace_back(setup->second);
    run.id = row.whole(0);
    run.period = {to_s(row.whole(1)), to_s(row.whole(2))};
  }
  return found;
}

std::vector<Column> History::columns() {
  std::vector<Column> found;
  std::set<std::string> names;
  for (Query row =
           reading().query("SELECT json FROM (SELECT setup, max(id) AS latest FROM runs GROUP BY setup) "
                           "JOIN setups ON setups.id = setup ORDER BY latest DESC");
       row.next();)
    for (Column& column : setup_from(row.bytes(0)).columns)
      if (names.insert(column.name).second) found.push_back(std::move(column));
  return found;
}

}  // namespace oreflow::history
