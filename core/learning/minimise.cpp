#include "learning/minimise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace oreflow::core {
namespace {

// The sparrows' formulas take steps of about 1, and draw towards the origin. So the flock lives in a box of
// this half-width around it: a step is a quarter of a range, and the pull is to the range's middle.
constexpr double kReach = 2;

using Position = std::vector<double>;

struct Member {
  Position position;
  double cost = HUGE_VAL;
};

// The standard distributions differ between libraries. These are NumPy's RandomState.random_sample, and
// Box and Muller's transform of it.
class Draws {
 public:
  explicit Draws(int seed) : bits_(seed) {}

  double uniform() {
    const auto high = static_cast<double>(bits_() >> 5U);
    return (high * 0x1p26 + static_cast<double>(bits_() >> 6U)) * 0x1p-53;
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  std::size_t below(std::size_t end) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(end));
  }

 private:
  std::mt19937 bits_;
};

class Population {
 public:
  Population(const SearchSettings& settings, std::size_t dimensions, const BatchCost& cost)
      : settings_(settings), cost_(cost), draws_(settings.seed) {
    std::vector<Position> start(settings.population, Position(dimensions));
    for (Position& position : start)
      for (double& x : position) x = kReach * (2 * draws_.uniform() - 1);
    best_.position = start[0];
    members_ = visit(start);
    particles_ = std::move(start);
    speeds_.assign(members_.size(), Position(dimensions));
  }

  double least_cost() const { return best_.cost; }
  SearchPoint best_point() const { return point_of(best_.position); }

  // Xue and Shen (2020).
  void fly_sparrows() {
    std::ranges::stable_sort(members_, {}, &Member::cost);
    const Member worst = members_.back();
    const std::size_t producers = std::max<std::size_t>(share(settings_.producers), 1);
    const bool safe = draws_.uniform() < settings_.safety;
    move(ranks(0, producers), [&](std::size_t rank, Position& position) { produce(rank, safe, position); });
    const Position leader = best_.position;
    const std::size_t hungry = (producers + members_.size() + 1) / 2;
    move(ranks(producers, members_.size()), [&](std::size_t rank, Position& position) {
      if (rank < hungry) return follow(leader, position);
      const double q = draws_.normal();
      for (std::size_t j = 0; j < position.size(); ++j)
        position[j] = q * std::exp((worst.position[j] - position[j]) / std::pow(rank + 1, 2));
    });
    std::vector<std::size_t> scouts = ranks(0, members_.size());
    for (std::size_t i = 0; i < share(settings_.scouts); ++i)
      std::swap(scouts[i], scouts[i + draws_.below(scouts.size() - i)]);
    scouts.resize(share(settings_.scouts));
    move(scouts, [&](std::size_t rank, Position& position) { flee(members_[rank].cost, worst, position); });
  }

  // Tournaments of two, blend crossover (BLX-0.5) and Gaussian mutation. The best member always survives.
  void breed() {
    constexpr double kCrossover = 0.9;
    constexpr double kMutation = 0.2;
    constexpr double kMutationStep = 0.2 * kReach;
    const auto parent = [&]() -> const Position& {
      const Member& one = members_[draws_.below(members_.size())];
      const Member& other = members_[draws_.below(members_.size())];
      return (other.cost < one.cost ? other : one).position;
    };
    std::vector<Position> children(members_.size(), best_.position);
    for (std::size_t i = 1; i < children.size(); ++i) {
      Position& child = children[i] = parent();
      const Position& mate = parent();
      const bool crosses = draws_.uniform() < kCrossover;
      for (std::size_t j = 0; j < child.size(); ++j) {
        if (crosses) child[j] += (2 * draws_.uniform() - 0.5) * (mate[j] - child[j]);
        if (draws_.uniform() < kMutation) child[j] += kMutationStep * draws_.normal();
      }
    }
    members_ = visit(children);
  }

  // With Clerc and Kennedy's (2002) constriction. A member is the best place that its particle has seen.
  void fly_particles() {
    constexpr double kInertia = 0.7298;
    constexpr double kPull = 1.49618;
    move(ranks(0, members_.size()), [&](std::size_t i, Position& own_best) {
      for (std::size_t j = 0; j < own_best.size(); ++j) {
        double& x = particles_[i][j];
        double& speed = speeds_[i][j];
        speed = kInertia * speed + kPull * draws_.uniform() * (own_best[j] - x);
        speed += kPull * draws_.uniform() * (best_.position[j] - x);
        x = std::clamp(x + speed, -kReach, kReach);
        if (std::abs(x) == kReach) speed = 0;
      }
      own_best = particles_[i];
    });
  }

 private:
  static SearchPoint point_of(Position position) {
    for (double& x : position) x = (x / kReach + 1) / 2;
    return position;
  }

  static std::vector<std::size_t> ranks(std::size_t first, std::size_t end) {
    std::vector<std::size_t> all(end - first);
    std::iota(all.begin(), all.end(), first);
    return all;
  }

  std::size_t share(double part) const { return std::lround(part * static_cast<double>(members_.size())); }

  std::vector<Member> visit(std::vector<Position> positions) {
    std::vector<SearchPoint> points;
    points.reserve(positions.size());
    for (Position& position : positions) {
      for (double& x : position) x = std::clamp(x, -kReach, kReach);
      points.push_back(point_of(position));
    }
    const std::vector<double> costs = cost_(points);
    std::vector<Member> visited(positions.size());
    for (std::size_t i = 0; i < visited.size(); ++i) {
      visited[i] = {std::move(positions[i]), costs[i]};
      if (costs[i] < best_.cost) best_ = visited[i];
    }
    return visited;
  }

  // Each of these members tries a step, and stays where it was unless the new place is better.
  void move(const std::vector<std::size_t>& movers, const std::function<void(std::size_t, Position&)>& step) {
    std::vector<Position> positions;
    positions.reserve(movers.size());
    for (const std::size_t i : movers) step(i, positions.emplace_back(members_[i].position));
    std::vector<Member> tried = visit(std::move(positions));
    for (std::size_t i = 0; i < movers.size(); ++i)
      if (tried[i].cost < members_[movers[i]].cost) members_[movers[i]] = std::move(tried[i]);
  }

  void produce(std::size_t rank, bool safe, Position& position) {
    const double shrink =
        safe ? std::exp(-static_cast<double>(rank + 1) / ((1 - draws_.uniform()) * settings_.iterations)) : 1;
    const double jump = safe ? 0 : draws_.normal();
    for (double& x : position) x = x * shrink + jump;
  }

  // |x - leader| A+ L, where A is a row of random signs and so A+ is its transpose over its length.
  void follow(const Position& leader, Position& position) {
    double offset = 0;
    for (std::size_t j = 0; j < leader.size(); ++j)
      offset += std::abs(position[j] - leader[j]) * (draws_.uniform() < 0.5 ? -1 : 1);
    for (std::size_t j = 0; j < leader.size(); ++j)
      position[j] = leader[j] + offset / static_cast<double>(leader.size());
  }

  void flee(double cost, const Member& worst, Position& position) {
    if (cost > best_.cost) {
      for (std::size_t j = 0; j < position.size(); ++j)
        position[j] = best_.position[j] + draws_.normal() * std::abs(position[j] - best_.position[j]);
      return;
    }
    const double k = 2 * draws_.uniform() - 1;
    const double lead = std::isfinite(cost) ? worst.cost - cost : 0;
    for (std::size_t j = 0; j < position.size(); ++j)
      position[j] -= k * std::abs(position[j] - worst.position[j]) / (lead + 1e-50);
  }

  const SearchSettings& settings_;
  const BatchCost& cost_;
  Draws draws_;
  Member best_;
  std::vector<Member> members_;
  std::vector<Position> particles_;
  std::vector<Position> speeds_;
};

}  // namespace

Minimum minimise(const SearchSettings& settings, std::size_t dimensions, const BatchCost& cost) {
  constexpr std::array kSteps{&Population::fly_sparrows, &Population::breed, &Population::fly_particles};
  Population population(settings, dimensions, cost);
  Minimum minimum{.curve = {population.least_cost()}};
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    (population.*kSteps[static_cast<std::size_t>(settings.method)])();
    minimum.curve.push_back(population.least_cost());
  }
  minimum.point = population.best_point();
  return minimum;
}

}  // namespace oreflow::core
