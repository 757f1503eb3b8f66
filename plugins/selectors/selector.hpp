#pragma once

#include <oreflow/trainable.hpp>

namespace oreflow::selectors {

// Passes on the features that it chose, as columns, best first. Unfitted, it passes on every column.
class Selector : public Trainable {
 public:
  void fit(const Dataset& data) override;
  void save(FittedState& state) const override;
  void load(const FittedState& state) override;
  void prepare(Setup& setup) override;
  Record operator()(const Record& record) const;

 private:
  // `count` positions in data.features.
  virtual std::vector<std::size_t> choose(const Dataset& data, std::size_t count) const = 0;

  Param<int> keep_{this, "keep", 4, {1, 1e9}, "how many features to keep; all, where there are fewer"};
  std::vector<std::string> kept_;
  FeatureReader reader_;
};

}  // namespace oreflow::selectors
