#include "forest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "answers.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

constexpr std::size_t kBins = 256;

struct BinnedFeature {
  BinnedFeature(const TrainingSet& set, std::size_t feature) : bins(set.rows) {
    std::vector<std::pair<double, std::size_t>> sorted(set.rows);
    for (std::size_t row = 0; row < set.rows; ++row) sorted[row] = {set.row(row)[feature], row};
    std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    std::size_t distinct = 1;
    for (std::size_t rank = 1; rank < set.rows; ++rank)
      distinct += sorted[rank].first > sorted[rank - 1].first ? 1 : 0;
    // Cosine spacing leaves fewer rows a bin in the tails, where values lie far apart.
    const auto end_of = [&](std::size_t bin) {
      return static_cast<double>(set.rows) *
             (1 - std::cos(std::numbers::pi * static_cast<double>(bin + 1) / kBins)) / 2;
    };
    double end = 0;
    for (std::size_t rank = 0, slot = 0; rank < set.rows; ++rank) {
      const double value = sorted[rank].first;
      const auto place = static_cast<double>(rank);
      if (rank == 0 || (value > highs.back() && (distinct <= kBins || place >= end))) {
        while (end <= place) end = end_of(slot++);
        lows.push_back(value);
        highs.push_back(value);
      }
      highs.back() = value;
      bins[sorted[rank].second] = lows.size() - 1;
    }
  }

  std::vector<std::uint8_t> bins;  // by row
  std::vector<double> lows;        // by bin
  std::vector<double> highs;
};

// All trees, as they are stored. A branch sends values above its threshold to the node after its link.
// A leaf has the feature `features`, and its link is a row of `leaves`.
struct Nodes {
  std::size_t add(std::size_t count) {
    for (std::vector<double>* field : {&features, &thresholds, &links}) field->resize(field->size() + count);
    return links.size() - count;
  }

  std::vector<double> roots;
  std::vector<double> features;
  std::vector<double> thresholds;
  std::vector<double> links;
  std::vector<double> leaves;
};

class Grower {
 public:
  Grower(const TrainingSet& set, const ForestOptions& options)
      : set_(set),
        options_(options),
        outputs_(set.shape.outputs),
        random_(options.seed),
        tries_(options.tries.value_or(set.task == Task::regression ? set.shape.features
                                                                   : std::sqrt(set.shape.features))),
        feature_order_(set.shape.features),
        row_order_(set.rows),
        bin_amounts_(kBins * outputs_),
        left_(outputs_),
        total_(outputs_) {
    for (std::size_t i = 0; i < set.shape.features; ++i) features_.emplace_back(set, i);
    std::iota(feature_order_.begin(), feature_order_.end(), 0);
    std::iota(row_order_.begin(), row_order_.end(), 0);
    // Most leaves hold one class, and share these rows.
    nodes.leaves.resize(outputs_ * outputs_);
    for (std::size_t i = 0; i < outputs_; ++i) nodes.leaves[i * outputs_ + i] = 1;
  }

  void grow_tree() {
    std::vector<Item> items = draw_rows();
    spare_.resize(items.size());
    std::vector<std::pair<std::size_t, std::span<Item>>> open{{nodes.add(1), items}};
    nodes.roots.push_back(static_cast<double>(open[0].first));
    while (!open.empty()) {
      const auto [node, members] = open.back();
      open.pop_back();
      const bool pure = sum_up(members);
      const Split split = pure ? Split() : best_split(members);
      if (split.score < 0) {
        make_leaf(node, pure ? members.data() : nullptr);
        continue;
      }
      const std::size_t child = nodes.add(2);
      nodes.features[node] = static_cast<double>(split.feature);
      nodes.thresholds[node] = split.threshold;
      nodes.links[node] = static_cast<double>(child);
      const std::size_t left = partition(members, split);
      open.emplace_back(child + 1, members.subspan(left));
      open.emplace_back(child, members.first(left));
    }
  }

  Nodes nodes;

 private:
  struct Item {
    std::uint32_t row;
    std::uint32_t output;
    double weight;
    double amount;
  };
  struct Split {
    double score = -1;  // both sides' squared sums over their weights: the higher, the less impurity
    std::size_t feature = 0;
    std::size_t last_bin = 0;  // of the left side
    double threshold = 0;
  };
  struct Tally {
    double weight = 0;
    std::size_t rows = 0;
  };

  std::vector<Item> draw_rows() {
    std::vector<std::uint32_t> draws(set_.rows);
    for (std::size_t i = 0; i < std::min<std::size_t>(set_.rows, options_.tree_rows); ++i) {
      random_.draw(row_order_, options_.kind == ForestKind::extra_trees ? i : 0);
      ++draws[row_order_[options_.kind == ForestKind::extra_trees ? i : 0]];
    }
    std::vector<Item> items;
    for (std::uint32_t row = 0; row < set_.rows; ++row) {
      if (draws[row] == 0) continue;
      const Answer answer(set_, row);
      items.push_back({row, static_cast<std::uint32_t>(answer.output), draws[row] * answer.weight,
                       draws[row] * answer.amount});
    }
    return items;
  }

  // Sets the node's totals, and tells whether its rows all have one answer.
  bool sum_up(std::span<const Item> items) {
    std::ranges::fill(total_, 0);
    all_ = {0, items.size()};
    bool pure = true;
    for (const Item& item : items) {
      total_[item.output] += item.amount;
      all_.weight += item.weight;
      pure = pure && (set_.task == Task::regression ? set_.targets[item.row] == set_.targets[items[0].row]
                                                    : item.output == items[0].output);
    }
    return pure;
  }

  void make_leaf(std::size_t node, const Item* only_answer) {
    nodes.features[node] = static_cast<double>(features_.size());
    const bool shared = only_answer != nullptr && set_.task == Task::classification;
    const std::size_t row = shared ? only_answer->output : nodes.leaves.size() / outputs_;
    nodes.links[node] = static_cast<double>(row);
    for (std::size_t i = 0; !shared && i < outputs_; ++i) nodes.leaves.push_back(total_[i] / all_.weight);
  }

  // A feature that is constant in the node does not count as a try.
  Split best_split(std::span<const Item> items) {
    Split best;
    if (items.size() < 2 * static_cast<std::size_t>(options_.leaf_rows)) return best;
    for (std::size_t i = 0, tried = 0; i < features_.size() && tried < tries_; ++i) {
      random_.draw(feature_order_, i);
      const std::size_t feature = feature_order_[i];
      const bool varies = options_.kind == ForestKind::extra_trees ? try_random_cut(items, feature, best)
                                                                   : try_every_cut(items, feature, best);
      tried += varies ? 1 : 0;
    }
    if (options_.kind == ForestKind::extra_trees && best.score >= 0) settle(best);
    return best;
  }

  // Of the cut that has `left_` and `left` on one side.
  double score_of(Tally left) const {
    if (std::min(left.rows, all_.rows - left.rows) < static_cast<std::size_t>(options_.leaf_rows)) return -1;
    double left_squares = 0;
    double right_squares = 0;
    for (std::size_t i = 0; i < outputs_; ++i) {
      left_squares += left_[i] * left_[i];
      right_squares += (total_[i] - left_[i]) * (total_[i] - left_[i]);
    }
    const double right_weight = all_.weight - left.weight;
    return (left_squares * right_weight + right_squares * left.weight) / (left.weight * right_weight);
  }

  bool try_every_cut(std::span<const Item> items, std::size_t position, Split& best) {
    const BinnedFeature& feature = features_[position];
    // Most nodes have few rows, so only the bins in use are visited, and cleared on the way.
    std::array<std::uint64_t, kBins / 64> in_use{};
    for (const Item& item : items) {
      const std::size_t bin = feature.bins[item.row];
      in_use[bin / 64] |= 1ULL << bin % 64;
      bin_amounts_[bin * outputs_ + item.output] += item.amount;
      bin_tallies_[bin].weight += item.weight;
      ++bin_tallies_[bin].rows;
    }
    std::ranges::fill(left_, 0);
    Tally left;
    std::size_t previous = 0;
    bool varies = false;
    for (std::size_t word = 0; word < in_use.size(); ++word) {
      for (std::uint64_t bits = in_use[word]; bits != 0; bits &= bits - 1) {
        const std::size_t bin = word * 64 + std::countr_zero(bits);
        varies = left.rows > 0;
        if (const double score = score_of(left); score > best.score)
          best = {score, position, previous, (feature.highs[previous] + feature.lows[bin]) / 2};
        for (std::size_t i = 0; i < outputs_; ++i)
          left_[i] += std::exchange(bin_amounts_[bin * outputs_ + i], 0);
        left.weight += std::exchange(bin_tallies_[bin].weight, 0);
        left.rows += std::exchange(bin_tallies_[bin].rows, 0);
        previous = bin;
      }
    }
    return varies;
  }

  bool try_random_cut(std::span<const Item> items, std::size_t position, Split& best) {
    const BinnedFeature& feature = features_[position];
    std::uint8_t lowest = kBins - 1;
    std::uint8_t highest = 0;
    for (const Item& item : items) {
      lowest = std::min(lowest, feature.bins[item.row]);
      highest = std::max(highest, feature.bins[item.row]);
    }
    if (lowest == highest) return false;
    const double low = feature.highs[lowest];
    const double cut = low + (feature.lows[highest] - low) * random_.uniform();
    Tally left;
    const auto add_left = [&](const auto& add_amount) {
      for (const Item& item : items) {
        const std::size_t bin = feature.bins[item.row];
        const int goes_left = static_cast<int>(feature.highs[bin] <= cut) & static_cast<int>(bin != highest);
        add_amount(item, goes_left * item.amount);
        left.weight += goes_left * item.weight;
        left.rows += goes_left;
      }
    };
    if (outputs_ == 1) {
      double sum = 0;  // stays in a register
      add_left([&](const Item& /*item*/, double amount) { sum += amount; });
      left_[0] = sum;
    } else {
      std::ranges::fill(left_, 0);
      add_left([&](const Item& item, double amount) { left_[item.output] += amount; });
    }
    if (const double score = score_of(left); score > best.score) best = {score, position, highest - 1U, cut};
    return true;
  }

  // Finds the last bin below a random cut, and moves a cut that falls inside a bin to before it.
  void settle(Split& split) const {
    const BinnedFeature& feature = features_[split.feature];
    const auto highs = std::span(feature.highs).first(split.last_bin + 1);
    split.last_bin = std::ranges::upper_bound(highs, split.threshold) - highs.begin() - 1;
    if (const double next = feature.lows[split.last_bin + 1]; split.threshold >= next)
      split.threshold = (highs[split.last_bin] + next) / 2;
  }

  // Keeps the order on both sides, and gives the size of the left one.
  std::size_t partition(std::span<Item> items, const Split& split) {
    std::size_t left = 0;
    std::size_t right = 0;
    for (const Item item : items) {
      const std::size_t goes_left = features_[split.feature].bins[item.row] <= split.last_bin ? 1 : 0;
      items[left] = spare_[right] = item;
      left += goes_left;
      right += 1 - goes_left;
    }
    std::copy_n(spare_.begin(), right, &items[left]);
    return left;
  }

  const TrainingSet& set_;
  ForestOptions options_;
  std::size_t outputs_;
  Random random_;
  std::size_t tries_;
  std::vector<BinnedFeature> features_;
  std::vector<std::size_t> feature_order_;
  std::vector<std::size_t> row_order_;
  std::vector<Item> spare_;
  std::vector<double> bin_amounts_;
  std::array<Tally, kBins> bin_tallies_;
  std::vector<double> left_;   // amounts by output
  std::vector<double> total_;  // of the node
  Tally all_;
};

// A leaf links to itself and passes nothing on to the right, so several trees can be walked in step.
struct TreeNode {
  double threshold;
  std::uint32_t feature;
  std::uint32_t link;
};

}  // namespace

FittedState fit_forest(const TrainingSet& set, const ForestOptions& options) {
  Grower grower(set, options);
  Nodes& nodes = grower.nodes;
  for (int tree = 0; tree < options.trees; ++tree) {
    grower.grow_tree();
    const std::size_t expected = (3 * nodes.links.size() + nodes.leaves.size()) / (tree + 1) * options.trees;
    require_at_most(expected, kMostStoredValues, "stored numbers", "a forest",
                    "lower trees or tree_rows, or raise leaf_rows");
  }
  FittedState state;
  state.number_entries["roots"] = std::move(nodes.roots);
  state.number_entries["features"] = std::move(nodes.features);
  state.number_entries["thresholds"] = std::move(nodes.thresholds);
  state.number_entries["links"] = std::move(nodes.links);
  state.number_entries["leaves"] = std::move(nodes.leaves);
  return state;
}

Predictor forest_predictor(const FittedState& state, Shape shape) {
  const std::vector<double>& thresholds = state.numbers("thresholds");
  const std::size_t count = thresholds.size();
  const std::vector<std::size_t> features = stored_indices(state, "features", shape.features + 1, count);
  const std::vector<std::size_t> links = stored_indices(state, "links", UINT32_MAX, count);
  std::vector<std::size_t> roots = stored_indices(state, "roots", count);
  if (roots.empty()) throw_damaged("roots");
  Matrix leaves = stored_matrix(state, "leaves", shape.outputs);
  std::vector<TreeNode> nodes(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const bool is_leaf = features[i] == shape.features;
    // Links lead only forwards, so every walk ends.
    if (is_leaf ? links[i] >= leaves.rows : links[i] <= i || links[i] + 1 >= count) throw_damaged("links");
    nodes[i] = is_leaf ? TreeNode{INFINITY, 0, i}
                       : TreeNode{thresholds[i], static_cast<std::uint32_t>(features[i]),
                                  static_cast<std::uint32_t>(links[i])};
  }
  return
      [nodes = std::move(nodes), leaves = std::move(leaves), roots = std::move(roots),
       leaf_rows = std::vector<std::uint32_t>(links.begin(), links.end())](std::span<const double> inputs) {
        constexpr std::size_t kInStep = 16;
        std::vector<std::size_t> places = roots;
        for (std::size_t first = 0; first < places.size(); first += kInStep) {
          for (std::size_t moved = 1; moved != 0;) {
            moved = 0;
            for (std::size_t& place :
                 std::span(places).subspan(first, std::min(kInStep, places.size() - first))) {
              const TreeNode& node = nodes[place];
              moved |= node.link ^ place;
              place = node.link + (inputs[node.feature] > node.threshold ? 1 : 0);
            }
          }
        }
        std::vector<double> means(leaves.columns);
        for (const std::size_t place : places)
          for (std::size_t i = 0; i < means.size(); ++i) means[i] += leaves(leaf_rows[place], i);
        for (double& mean : means) mean /= static_cast<double>(places.size());
        return means;
      };
}

}  // namespace oreflow::learners
