#include "mrmr_ranking.hpp"
#include "selector.hpp"

namespace oreflow::selectors {
namespace {

struct Mrmr : Selector {
  Param<std::string> against{this, "against", "",
                             "an assay to rank against where the data has it; else the target"};
  Param<std::optional<int>> bins{this,
                                 "bins",
                                 std::nullopt,
                                 {2, 64},
                                 "bins of equal count for each number; by default 2 to 10, by the rows"};

  std::vector<std::size_t> choose(const Dataset& data, std::size_t count) const override {
    return rank_by_mrmr(data, count, *against, *bins);
  }
};

OREFLOW_NODE(Mrmr, "select.mrmr",
             "Keeps the features that tell most about the target and least about each other");

}  // namespace
}  // namespace oreflow::selectors
