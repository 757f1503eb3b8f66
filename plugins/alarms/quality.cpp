#include "alarm_node.hpp"

namespace oreflow::alarms {
namespace {

struct PoorQuality : AlarmNode {
  Choice level{this, "level", {"bad", "uncertain"}, "raises on this quality or worse", Scope::site};

  void prepare(Setup& setup) override {
    least_ = *level == "bad" ? Quality::bad : Quality::uncertain;
    declare(setup, "quality");
  }

  Record operator()(const Record& /*record*/, Context& context) {
    const Verdict& verdict = context.verdict;
    Record state = decide(verdict.quality >= least_ ? Finding::abnormal : Finding::normal, context, [&] {
      return "quality is " + std::string(name_of(verdict.quality)) + ": " + verdict.reason;
    });
    // That the input is bad is known for certain, and must reach the PLC as such.
    context.verdict = {};
    return state;
  }

 private:
  Quality least_ = Quality::bad;
};

OREFLOW_NODE(
    PoorQuality, "alarm.quality",
    "Raises an alarm while its input is bad for too long; its column, named after the node, is 1 then");

}  // namespace
}  // namespace oreflow::alarms
