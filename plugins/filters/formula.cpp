#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <oreflow/node.hpp>

namespace oreflow::filters {
namespace {

// muparser reads a lone "=" as an assignment, which in a formula is a slip for "==".
bool assigns(const std::string& text) {
  for (auto at = text.find('='); at != std::string::npos; at = text.find('=', at + 2)) {
    const bool compares =
        text[at + 1] == '=' || (at > 0 && std::string_view("<>!").find(text[at - 1]) != std::string::npos);
    if (!compares) return true;
  }
  return false;
}

struct Formulas : Node {
  Param<Setting> columns{this, "columns", kRequired,
                         "name: formula over the input columns, the constants and the formulas above it"};
  Param<Setting> constants{this, "constants", Setting{}, "name: number", Scope::site};

  void prepare(Setup& setup) override {
    for (std::size_t i = 0; i < setup.input_columns.size(); ++i)
      if (setup.input_columns[i].kind == ColumnKind::number)
        variables_.push_back({setup.input_columns[i].name, i});
    for (std::size_t i = 0; i < constants->keys.size(); ++i)
      read(constants->items[i], add_variable(constants->keys[i]).value);
    for (std::size_t i = 0; i < columns->keys.size(); ++i) {
      Formula& formula = formulas_.emplace_back();
      compile(columns->items[i], formula);
      formula.result = &add_variable(columns->keys[i]);
      formula.column = setup.add_column({formula.result->name, columns->items[i].text});
    }
  }

  // Not const: a parser keeps its working memory.
  Record operator()(const Record& record, Context& context) {
    Record results;
    for (Formula& formula : formulas_) {
      for (Variable* variable : formula.uses)
        if (variable->column != Record::kAbsent)
          variable->value = record[variable->column].number().value_or(NAN);
      const bool known =
          std::ranges::all_of(formula.uses, [](const Variable* used) { return std::isfinite(used->value); });
      formula.result->value = known ? formula.parser.Eval() : NAN;
      if (known && !std::isfinite(formula.result->value))
        context.flag(Quality::uncertain, formula.result->name + " is undefined");
      results.set(formula.column, formula.result->value);
    }
    return results;
  }

 private:
  struct Variable {
    std::string name;
    std::size_t column = Record::kAbsent;
    double value = 0;
  };
  struct Formula {
    mu::Parser parser;
    std::vector<Variable*> uses;
    Variable* result = nullptr;
    std::size_t column = 0;
  };

  Variable& add_variable(const Setting& name) {
    if (std::ranges::count(variables_, name.text, &Variable::name) > 0)
      throw SettingError(name.where, "the name '" + name.text + "' is taken: choose another");
    return variables_.emplace_back(Variable{name.text});
  }

  Variable& find_variable(const std::string& name, const Location& where) {
    std::vector<std::string> names;
    for (Variable& variable : variables_) {
      if (variable.name == name) return variable;
      names.push_back(variable.name);
    }
    throw SettingError(where, "unknown column '" + name + "'" + suggestion(name, names));
  }

  void compile(const Setting& setting, Formula& formula) {
    std::string text;
    read(setting, text);
    if (assigns(text)) throw SettingError(setting.where, "compare with '==', not '='");
    try {
      formula.parser.SetExpr(text);
      const mu::varmap_type used = formula.parser.GetUsedVar();
      for (const auto& entry : used) {
        formula.uses.push_back(&find_variable(entry.first, setting.where));
        formula.parser.DefineVar(entry.first, &formula.uses.back()->value);
      }
      formula.parser.Eval();
    } catch (const mu::ParserError& error) {
      throw SettingError(setting.where, "in the formula '" + text + "': " + error.GetMsg());
    }
    if (formula.parser.GetNumResults() != 1)
      throw SettingError(setting.where, "write decimals with a point, not a comma");
  }

  // The parsers point into these.
  std::deque<Variable> variables_;
  std::deque<Formula> formulas_;
};

OREFLOW_NODE(Formulas, "filter.formula",
             "New columns from arithmetic on others; empty where a column that it uses is empty");

}  // namespace
}  // namespace oreflow::filters
