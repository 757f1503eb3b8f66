#include <algorithm>
#include <oreflow/node.hpp>

namespace oreflow::selectors {
namespace {

using Names = std::vector<std::string>;

struct NamedColumns : Node {
  Param<Names> keep{this, "keep", Names(), "the columns to pass on, in this order; by default all"};
  Param<Names> drop{this, "drop", Names(), "columns to leave out of those"};

  void prepare(Setup& setup) override {
    for (const std::string& name : *keep) {
      if (std::ranges::count(*keep, name) > 1) keep.reject("the column '" + name + "' is named twice");
      sources_.push_back(setup.input_column(name, keep));
    }
    for (std::size_t i = 0; keep->empty() && i < setup.input_columns.size(); ++i) sources_.push_back(i);
    for (const std::string& name : *drop) std::erase(sources_, setup.input_column(name, drop));
    if (sources_.empty() && !drop->empty()) drop.reject("no column is left");
    for (const std::size_t source : sources_) setup.add_column(setup.input_columns[source]);
  }

  Record operator()(const Record& record) const {
    Record kept;
    for (std::size_t i = sources_.size(); i-- > 0;) kept.set(i, record[sources_[i]]);
    return kept;
  }

 private:
  std::vector<std::size_t> sources_;
};

OREFLOW_NODE(NamedColumns, "select.columns", "Keeps or drops columns by name");

}  // namespace
}  // namespace oreflow::selectors
