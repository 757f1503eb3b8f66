#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <oreflow/testing.hpp>
#include <oreflow/yaml.hpp>

namespace oreflow::testing {
namespace {

// An optimizer with one input column, and an actuator with the one setpoint `u`.
class Loop {
 public:
  Loop(std::string_view type, const std::string& yaml, const ColumnInfo& input) {
    type_ = static_cast<const NodeType*>(std::ranges::find(exports(), type, &OreflowExport::name)->create());
    node_ = type_->create();
    std::vector<SettingError> errors;
    const Setting params = parse_yaml(yaml, "params", errors);
    for (ParamBase* param : node_->declared_params())
      if (const Setting* given = params.find(param->info().name)) param->assign(*given);
    Setup setup{.input_columns = {input}};
    node_->attach(host_, setup);
    node_->prepare_feedback({{"control_state"}, {"u_applied"}});
    wish_ = setup.output_columns.size() - 1;
  }

  std::optional<double> wish(double time_s, Cell input, double applied, const std::string& state = "armed") {
    const Record record{{0, std::move(input)}};
    const Record feedback{{0, state}, {1, applied}};
    const std::array<const void*, 2> arguments{&record, &feedback};
    std::array<Value, 1> outputs;
    Sample sample;
    sample.time_s = time_s;
    verdict = {};
    Context context{.sample = sample, .verdict = verdict, .arguments = arguments.data(), .outputs = outputs};
    type_->call(*node_, context);
    return (*static_cast<const Record*>(outputs[0].get()))[wish_].number();
  }

  Verdict verdict;

 private:
  TestHost host_;
  const NodeType* type_;
  std::unique_ptr<Node> node_;
  std::size_t wish_;
};

Loop pi() {
  return {"optimize.pi", "{measure: y, target: 10, setpoint: u, gain: 0.5, integral_s: 20}", {"y"}};
}

TEST(Pi, FollowsTheTextbookWhileItsWishesAreApplied) {
  Loop loop = pi();
  double applied = 3;
  for (int tenth = 0; tenth <= 400; ++tenth) applied = loop.wish(tenth / 10.0, 8, applied).value();
  EXPECT_NEAR(applied, 3 + 0.5 * 2 * (1 + 40.0 / 20), 0.01);
}

TEST(Pi, DoesNotWindUpAtALimitNorWhileItAdvises) {
  for (const char* state : {"armed", "advising"}) {
    Loop loop = pi();
    for (int second = 0; second < 1000; ++second)
      EXPECT_NEAR(loop.wish(second, 8, 9, state).value(), 10, 1e-9);
    EXPECT_NEAR(loop.wish(1000, 10.2, 9, state).value(), 8.9, 1e-9);
  }
}

TEST(Pi, FlagsAMissingMeasurement) {
  Loop loop = pi();
  EXPECT_EQ(loop.wish(0, NAN, 3), std::nullopt);
  EXPECT_EQ(loop.verdict.quality, Quality::uncertain);
}

TEST(Rules, StepsOnceForAStateThatPrevailsAndWaitsForTheEffect) {
  Loop loop("optimize.rules", "{rules: {low: {u: 2}, high: {u: -2}}, observe_s: 10, settle_s: 100}",
            {"class", "", ColumnKind::text});
  double applied = 20;
  std::vector<int> moves;
  for (int second = 0; second < 500; ++second) {
    // One stray frame in ten; from 300 on, no state prevails.
    const std::string state = second % (second < 300 ? 10 : 2) == 1 ? "high" : "low";
    const double wish = loop.wish(second, state, applied).value_or(applied);
    if (std::exchange(applied, wish) != wish) moves.push_back(second);
  }
  EXPECT_EQ(moves, (std::vector{10, 122, 233}));
  EXPECT_EQ(applied, 26);
}

}  // namespace
}  // namespace oreflow::testing
