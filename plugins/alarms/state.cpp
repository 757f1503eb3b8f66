#include <algorithm>

#include "alarm_node.hpp"

namespace oreflow::alarms {
namespace {

struct State : AlarmNode {
  using Texts = std::vector<std::string>;

  Param<std::string> column{this, "column", "class", "the text to watch", Scope::site};
  Param<Texts> is{this, "is", Texts{}, "raises on any of these values", Scope::site};
  Param<Texts> is_not{this, "is_not", Texts{}, "raises on any value but these", Scope::site};

  void prepare(Setup& setup) override {
    if (is->empty() == is_not->empty()) is.reject("give either is or is_not");
    position_ = watched(setup, column, ColumnKind::text);
    declare(setup, *column);
  }

  Record operator()(const Record& record, Context& context) {
    const std::string* text = record[position_].text();
    Finding finding = Finding::unknown;
    if (text != nullptr && context.verdict.quality != Quality::bad) {
      const bool listed = std::ranges::count(is->empty() ? *is_not : *is, *text) > 0;
      finding = listed == is->empty() ? Finding::normal : Finding::abnormal;
    }
    return decide(finding, context, [&] { return *column + " is " + *text; });
  }

 private:
  std::size_t position_ = 0;
};

OREFLOW_NODE(State, "alarm.state",
             "Raises an alarm while a text has certain values; its column, named after the node, is 1 then");

}  // namespace
}  // namespace oreflow::alarms
