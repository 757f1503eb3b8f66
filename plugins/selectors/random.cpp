#include <learners/random.hpp>
#include <numeric>

#include "selector.hpp"

namespace oreflow::selectors {
namespace {

struct RandomSelector : Selector {
  learners::Seed seed{this};

  std::vector<std::size_t> choose(const Dataset& data, std::size_t count) const override {
    std::vector<std::size_t> order(data.features.size());
    std::iota(order.begin(), order.end(), 0);
    learners::Random(*seed).shuffle(order);
    order.resize(count);
    return order;
  }
};

OREFLOW_NODE(RandomSelector, "select.random", "Keeps features drawn at random, as a control for a selector");

}  // namespace
}  // namespace oreflow::selectors
