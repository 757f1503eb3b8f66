#include <oreflow/source.hpp>

#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

struct Token {
  static constexpr std::string_view kPortType = "test.token/1";
};

// Gives 0, 1, 2 ..., plus what is fed back.
struct Count : Source<int> {
  Param<int> samples{this, "samples", 10, {0, 2e9}, "how many"};
  Param<int> clip{this, "clip", INT32_MAX, "samples in a clip"};
  Param<double> period_s{this, "period_s", 1, "between stamps"};
  Param<bool> live{this, "live", false, "whether it drops"};
  Param<bool> broken{this, "broken", false, "whether it cannot start"};
  Column n{this, "n", ""};
  Output<Token> token{this, "token", "made only when wanted"};
  int next = 0;

  void prepare(Setup& setup) override {
    if (*live) setup.add_trait(kLive);
  }
  void start() override {
    if (*broken) throw std::runtime_error("no camera");
  }
  std::optional<Capture<int>> read(const std::stop_token& /*stop*/) override {
    if (next == *samples) return std::nullopt;
    ++script().read;
    const Stamp stamp{.time_s = next * *period_s, .starts_clip = next % *clip == 0};
    return Capture<int>{stamp, next++};
  }
  Record operator()(const Capture<int>& capture, Feedback<Record> fed, Context& context) const {
    if (context.wants(token)) {
      ++script().extras_made;
      context.emit(token, {});
    }
    return {{n, capture.data + (fed ? *(*fed)[0].number() : 0)}};
  }
};
OREFLOW_NODE(Count, "test.count", "");

struct Map : Node {
  Param<std::string> hook{this, "hook", "", "name of the script's hook"};
  Param<int> gain{this, "gain", 1, {1, 100}, "factor"};

  void prepare(Setup& setup) override { setup.add_column({setup.node_name}); }
  std::optional<Record> operator()(const Record& record, Context& context) const {
    double sum = 0;
    for (std::size_t i = 0; !record[i].empty(); ++i) sum += *record[i].number();
    const std::optional<double> result = hook->empty() ? sum : script().hooks.at(*hook)(sum, context);
    return result ? std::optional(Record{{0, *result * *gain}}) : std::nullopt;
  }
};
OREFLOW_NODE(Map, "test.map", "");

struct Ordered : Map {
  void reset() override { ++script().resets; }
  std::optional<Record> operator()(const Record& record, Context& context) {
    return Map::operator()(record, context);
  }
};
OREFLOW_NODE(Ordered, "test.ordered", "");

struct Blocking : Ordered {
  static constexpr bool kBlocks = true;
};
OREFLOW_NODE(Blocking, "test.blocking", "");

struct AddFeedback : Node {
  Column sum{this, "sum", ""};
  Record operator()(const Record& record, Feedback<Record> fed) const {
    return {{sum, *record[0].number() + (fed ? *(*fed)[0].number() : 0)}};
  }
};
OREFLOW_NODE(AddFeedback, "test.add_feedback", "");

struct Pick : Node {
  Param<std::string> column{this, "column", kRequired, "to pick"};
  void prepare(Setup& setup) override { setup.input_column(*column, column); }
  void operator()(const Record& /*record*/) const {}
};
OREFLOW_NODE(Pick, "test.pick", "");

struct Collect : Node {
  static constexpr bool kSeesFailures = true;
  Param<std::string> path{this, "path", "", "to claim"};
  std::string name;
  std::size_t width = 0;

  void prepare(Setup& setup) override {
    name = setup.node_name;
    width = setup.input_columns.size();
    if (!path->empty()) setup.claim(*path, path);
  }
  void start() override {
    host().every(0.001, [] { ++script().ticks; });
  }
  void operator()(const Record& record, Context& context) {
    Row row{context.sample, {}, context.verdict};
    for (std::size_t i = 0; i < width; ++i) row.values.push_back(record[i].number());
    const std::scoped_lock lock(script().mutex);
    script().rows[name].push_back(std::move(row));
  }
  void finish(bool succeeded) override {
    const std::scoped_lock lock(script().mutex);
    script().finished[name] = succeeded;
  }
};
OREFLOW_NODE(Collect, "test.collect", "");

}  // namespace
}  // namespace oreflow::testing
