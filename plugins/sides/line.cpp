#include <cmath>
#include <oreflow/side_input.hpp>

namespace oreflow::sides {
namespace {

struct OtherLine : SideInput {
  Param<std::string> line{this, "line", kRequired, "name of the other line", Scope::site};
  Param<std::string> from{this, "from", kRequired, "node of that line, or node.output", Scope::site};
  Param<std::vector<std::string>> columns{this, "columns", kRequired, "its number columns to take"};

  void declare(Setup& setup) override {
    for (const std::string& name : *columns) setup.add_column({name, "from line " + *line});
    const auto on_sample = [this](const Sample& sample, const Record* values, const Verdict& verdict) {
      if (!sample.time_s) return;
      if (values != nullptr) publish(*sample.time_s, *values, verdict);
      complete_before(*sample.time_s);
    };
    setup.subscriptions.push_back({*line, *from, *columns, on_sample, [this] { complete_before(HUGE_VAL); }});
  }

  void connect() override { complete_before(-HUGE_VAL); }
};

OREFLOW_NODE(OtherLine, "side.line", "Columns of another line of the same run, joined by time");

}  // namespace
}  // namespace oreflow::sides
