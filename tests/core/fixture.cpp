#include "core/fixture.hpp"

namespace oreflow::testing {

using namespace std::chrono_literals;

namespace {
std::optional<Script> current_script;
}

Script& script() { return *current_script; }

GraphTest::GraphTest()
    : registry_({}, {}), environment_{registry_, [this](LogLevel /*level*/, const std::string& message) {
                                        log_.push_back(message);
                                      }} {
  current_script.emplace();
  for (const OreflowExport& item : exports()) registry_.add(item);
}

std::vector<std::string> GraphTest::check(const std::vector<std::string>& graphs,
                                          const std::vector<std::string>& sets) {
  run_.reset();
  core::Errors errors;
  std::vector<core::Graph> lines;
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const std::string name = "line" + std::to_string(i);
    const std::string path = scratch_ / (name + ".yaml");
    write_file(
        path, graphs[i].find("oreflow:") != std::string::npos ? graphs[i] : "oreflow: 1\nnodes:" + graphs[i]);
    std::vector<core::Override> overrides;
    for (const std::string& text : sets)
      if (const auto given = core::Override::parse(text); given.line.empty() || given.line == name)
        overrides.push_back(given);
    core::collecting(errors, [&] {
      core::Document document = core::load_document(path, {scratch_ / "shipped"}, errors);
      core::resolve(document, overrides, errors);
      lines.push_back(core::check_graph(document, environment_, errors));
    });
  }
  plant_ = core::join_lines(std::move(lines), true, environment_, errors);
  std::vector<std::string> messages;
  try {
    core::throw_if_any(errors);
  } catch (const core::GraphErrors& thrown) {
    for (const SettingError& error : thrown.errors)
      messages.push_back(std::filesystem::path(error.where.text()).filename().string() + ": " + error.what());
  }
  return messages;
}

core::Run& GraphTest::prepare(const std::vector<std::string>& graphs, int threads,
                              core::Clock::duration stuck_after) {
  const std::vector<std::string> errors = check(graphs);
  if (!errors.empty()) throw std::logic_error(errors.front());
  script().rows.clear();
  return run_.emplace(plant_, threads, stuck_after);
}

core::LineReport GraphTest::run(const std::vector<std::string>& graphs, int threads) {
  prepare(graphs, threads).start();
  EXPECT_TRUE(run_->wait_for(20s));
  return run_->reports().front();
}

std::vector<std::optional<double>> GraphTest::column(const std::string& collector, std::size_t position) {
  const std::scoped_lock lock(script().mutex);
  std::vector<std::optional<double>> values;
  for (const Row& row : script().rows[collector]) values.push_back(row.values.at(position));
  return values;
}

std::size_t GraphTest::rows_of(const std::string& collector) {
  const std::scoped_lock lock(script().mutex);
  return script().rows[collector].size();
}

bool GraphTest::eventually(const std::function<bool()>& condition) {
  for (const auto end = core::Clock::now() + 20s; core::Clock::now() < end; std::this_thread::sleep_for(1ms))
    if (condition()) return true;
  return false;
}

}  // namespace oreflow::testing
