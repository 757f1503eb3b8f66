// Nodes that do nothing, so that a run's time is the runtime's.
#include <oreflow/source.hpp>

namespace {

struct Tick {
  static constexpr std::string_view kPortType = "bench.tick/1";
};

struct Ticks : oreflow::Source<int> {
  oreflow::Param<int> samples{this, "samples", 100'000, {1, 1e9}, "how many"};
  int given = 0;

  oreflow::SourceInfo info() const override { return {.total = *samples, .read_ahead = 256}; }
  std::optional<oreflow::Capture<int>> read(const std::stop_token& /*stop*/) override {
    if (given == *samples) return std::nullopt;
    return oreflow::Capture<int>{{}, given++};
  }
  Tick operator()(const oreflow::Capture<int>& /*capture*/) const { return {}; }
};
OREFLOW_NODE(Ticks, "bench.ticks", "Empty samples, as fast as they are taken");

struct Parallel : oreflow::Node {
  Tick operator()(const Tick& tick) const { return tick; }
};
struct Ordered : oreflow::Node {
  Tick operator()(const Tick& tick) { return tick; }
};
OREFLOW_NODE(Parallel, "bench.parallel", "Passes a sample on");
OREFLOW_NODE(Ordered, "bench.ordered", "Passes samples on in order");

struct Number : oreflow::Node {
  void prepare(oreflow::Setup& setup) override { setup.add_column({setup.node_name}); }
  oreflow::Record operator()(const Tick& /*tick*/) const { return {{0, 1}}; }
};
OREFLOW_NODE(Number, "bench.number", "Gives a column named after the node");

struct Join : oreflow::Node {
  void operator()(const oreflow::Record& /*record*/) const {}
};
OREFLOW_NODE(Join, "bench.join", "Takes records side by side");

}  // namespace
