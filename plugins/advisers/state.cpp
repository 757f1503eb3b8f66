#include <map>
#include <oreflow/node.hpp>

namespace oreflow::advisers {
namespace {

struct StateAdvice : Node {
  Param<Setting> states{this, "states", kRequired,
                        "state: {advice: text, ash: [low, high]}; both are optional", Scope::site};
  Param<std::string> by{this, "by", "class", "the column that names the state", Scope::site};

  Column advice{this, "advice", "what to do; empty for a state with no entry", ColumnKind::text};
  Column low{this, "expected_ash_low", "lower end of the state's usual ash, in per cent"};
  Column high{this, "expected_ash_high", "its upper end"};

  void prepare(Setup& setup) override {
    state_ = setup.input_column(*by, by);
    if (setup.input_columns[state_].kind != ColumnKind::text) by.reject("'" + *by + "' is not a text column");
    for (std::size_t i = 0; i < states->keys.size(); ++i)
      entries_[states->keys[i].text] = read_entry(states->items[i]);
  }

  // Nobody is told to change a dose on the strength of a bad picture.
  Record operator()(const Record& record, Context& context) const {
    const std::string* state = record[state_].text();
    if (state == nullptr || context.verdict.quality == Quality::bad) return {};
    const auto entry = entries_.find(*state);
    return entry == entries_.end() ? Record() : entry->second;
  }

 private:
  Record read_entry(const Setting& setting) const {
    Setting map;
    read(setting, map);
    Record entry;
    for (std::size_t i = 0; i < map.keys.size(); ++i) {
      const Setting& key = map.keys[i];
      if (key.text == "advice") {
        std::string text;
        read(map.items[i], text);
        entry.set(advice, std::move(text));
      } else if (key.text == "ash") {
        std::vector<double> band;
        read(map.items[i], band);
        if (band.size() != 2 || band[0] > band[1])
          throw SettingError(map.items[i].where, "expected [low, high]");
        entry.set(low, band[0]);
        entry.set(high, band[1]);
      } else {
        throw SettingError(key.where,
                           "unknown key '" + key.text + "'" + suggestion(key.text, {"advice", "ash"}));
      }
    }
    return entry;
  }

  std::size_t state_ = 0;
  std::map<std::string, Record> entries_;
};

OREFLOW_NODE(StateAdvice, "advise.state",
             "Advice and the expected ash for the recognised state, from a table");

}  // namespace
}  // namespace oreflow::advisers
