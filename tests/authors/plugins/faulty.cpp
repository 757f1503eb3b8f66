// Each node breaks one clause of the contract.
#include <atomic>
#include <csignal>
#include <oreflow/frame.hpp>
#include <oreflow/trainable.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::testing {
namespace {

struct Measuring : Node {
  Column value{this, "value", ""};
};

struct Crashes : Measuring {
  Record operator()(const Frame& frame) const {
    if (frame.size().width < 2) std::raise(SIGSEGV);
    return {{value, 1}};
  }
};
OREFLOW_NODE(Crashes, "faulty.crashes", "");

struct Scribbles : Measuring {
  Record operator()(const Frame& frame) const {
    cv::Mat shared = frame.gray();
    shared = 7;
    return {};
  }
};
OREFLOW_NODE(Scribbles, "faulty.scribbles", "");

struct Remembers : Measuring {
  double before = 0;
  Record operator()(const Frame& frame) {
    return {{value, std::exchange(before, cv::mean(frame.gray())[0])}};
  }
};
OREFLOW_NODE(Remembers, "faulty.remembers", "");

struct Races : Measuring {
  mutable std::atomic<double> scratch{0};
  Record operator()(const Frame& frame) const {
    scratch = cv::mean(frame.gray())[0];
    pause_for(0.001, {});
    return {{value, scratch.load()}};
  }
};
OREFLOW_NODE(Races, "faulty.races", "");

struct Forgets : Trainable {
  Column value{this, "value", ""};
  double offset = 0;
  double gain = 0;

  void fit(const Dataset& data) override { gain = offset = data.values[0]; }
  void save(FittedState& state) const override { state.number_entries["offset"] = {offset}; }
  void load(const FittedState& state) override { offset = state.number("offset"); }
  Record operator()(const Record& record) const {
    return {{value, offset + gain * record[0].number().value_or(0)}};
  }
};
OREFLOW_NODE(Forgets, "faulty.forgets", "");

struct Fussy : Measuring {
  Param<int> level{this, "level", kRequired, ""};
  Record operator()(const Frame& /*frame*/) const { return {{value, *level}}; }
};
OREFLOW_NODE(Fussy, "faulty.fussy", "");

}  // namespace
}  // namespace oreflow::testing
