#include "selector.hpp"

#include <algorithm>
#include <set>

namespace oreflow::selectors {

void Selector::fit(const Dataset& data) {
  if (data.features.empty()) throw std::runtime_error("there is no feature to select from");
  kept_.clear();
  for (const std::size_t feature : choose(data, std::min<std::size_t>(*keep_, data.features.size())))
    kept_.push_back(data.features[feature]);
}

void Selector::save(FittedState& state) const { state.text_entries["features"] = kept_; }

void Selector::load(const FittedState& state) {
  kept_ = state.texts("features");
  if (kept_.empty() || std::set(kept_.begin(), kept_.end()).size() != kept_.size())
    throw std::runtime_error("the model's 'features' is damaged");
}

void Selector::prepare(Setup& setup) {
  reader_ = FeatureReader(kept_, setup.input_columns);
  if (kept_.empty()) setup.output_columns = setup.input_columns;
  for (const std::string& feature : kept_) {
    const auto whole = std::ranges::find(setup.input_columns, feature, &ColumnInfo::name);
    setup.add_column(whole != setup.input_columns.end() ? *whole
                                                        : ColumnInfo{feature, "element of a vector"});
  }
}

Record Selector::operator()(const Record& record) const {
  if (kept_.empty()) return record;
  std::vector<double> values(kept_.size());
  reader_.read(record, values);
  Record kept;
  for (std::size_t i = values.size(); i-- > 0;) kept.set(i, values[i]);
  return kept;
}

}  // namespace oreflow::selectors
