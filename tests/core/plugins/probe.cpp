// A plugin that shows when its code runs.
#include <cstdlib>
#include <oreflow/node.hpp>

namespace {

[[maybe_unused]] const int kLoaded = setenv("OREFLOW_PROBE_LOADED", "1", 1);

struct Probe : oreflow::Node {
  oreflow::Column answer{this, "answer", "always the same"};
  oreflow::Record operator()(const oreflow::Record& /*record*/) const { return {{answer, 42}}; }
};
OREFLOW_NODE(Probe, "test.probe", "Says \"42\"");

}  // namespace
