#include "watershed/basins.hpp"

#include "watershed/row_kernels.hpp"

// Cells are indexed from the end of the plane, so below 0. Until its basin is known, a cell holds the index
// of one further uphill. Past the plane's end, each basin's number holds itself: one step is right for any
// cell.
namespace oreflow::watershed {
namespace {

// A dome's outline is the last ring before the rise. Its valley lies half a ring further out.
constexpr float kClaimedShare = 1.05F;

// Without SSE4, std::floor takes a branch.
int round_down(float value) {
  const int whole = static_cast<int>(value);
  return whole - static_cast<int>(value < whole);
}
int round_up(float value) { return -round_down(-value); }

}  // namespace

void Basins::build(const Relief& relief, const std::vector<Dome>& domes) {
  const Plane<std::int16_t>& level = relief.level;
  const int most_summits = (level.width() + 1) / 2 * ((level.height() + 1) / 2);  // no two are neighbours
  of_cell.resize(level.width(), level.height(), most_summits + static_cast<int>(domes.size()));
  steps_.resize(level.width(), 1);
  const std::size_t words = words_for(level.width());
  summit_marks_.resize(words * level.height());
  for (int y = 0; y < level.height(); ++y) {
    uphill_row(level[y], level.stride(), level.width(), steps_[0], &summit_marks_[words * y]);
    link_row(steps_[0], (y - level.height()) * level.stride(), level.width(), of_cell[y]);
  }

  summits.clear();
  for (const Dome& dome : domes)
    if (of_cell[dome.y][dome.x] < 0) claim(dome);
  number_summits();
  follow_ascents();
}

std::int32_t Basins::add_basin(const Summit& summit) {
  const auto basin = static_cast<std::int32_t>(summits.size());
  summits.push_back(summit);
  return of_cell[summit.y][summit.x] = of_cell[of_cell.height()][basin] = basin;
}

// Takes the free cells inside the dome's outline.
void Basins::claim(const Dome& dome) {
  const std::int32_t basin = add_basin({dome.x, dome.y, 1});

  const RayDirections& directions = ray_directions();
  const float reach = kClaimedShare * *std::max_element(dome.radius.begin(), dome.radius.end());
  const int top = std::max<int>(0, dome.y - reach);
  const int bottom = std::min<int>(of_cell.height() - 1, dome.y + reach);
  left_.assign(bottom - top + 1, of_cell.width());
  right_.assign(bottom - top + 1, -1);
  const auto corner = [&](int ray) {
    const float radius = kClaimedShare * dome.radius[ray];
    return std::pair(dome.y + radius * directions.y[ray], dome.x + radius * directions.x[ray]);
  };
  for (int ray = 0; ray < kRays; ++ray) {
    const auto [upper, lower] = std::minmax({corner(ray), corner((ray + 1) % kRays)});
    const float slope = (lower.second - upper.second) / std::max(lower.first - upper.first, 1e-3F);
    const int last = std::min(bottom, round_down(lower.first));
    for (int y = std::max(top, round_up(upper.first)); y <= last; ++y) {
      const float x = upper.second + (y - upper.first) * slope;
      left_[y - top] = std::min(left_[y - top], x);
      right_[y - top] = std::max(right_[y - top], x);
    }
  }
  for (int y = top; y <= bottom; ++y) {
    const int first = std::max(0, round_up(left_[y - top]));
    const int count = std::min(of_cell.width() - 1, round_down(right_[y - top])) - first + 1;
    claim_row(of_cell[y] + first, count, basin);
    summits.back().dome_cells += std::max(0, count);
  }
}

void Basins::number_summits() {
  const std::size_t words = words_for(of_cell.width());
  for (int y = 0; y < of_cell.height(); ++y)
    for_each_bit(&summit_marks_[words * y], of_cell.width(), [&](int x) {
      if (of_cell[y][x] < 0) add_basin({x, y});
    });
}

void Basins::follow_ascents() {
  std::int32_t* const cells = of_cell[of_cell.height()];
  const int width = of_cell.width();
  // The sweep down settles the paths that lead up, and the sweep back nearly all others at one step.
  for (int y = 0; y < of_cell.height(); ++y) {
    std::int32_t* const row = of_cell[y];
#pragma GCC unroll 8
    for (int x = 0; x < width; ++x) row[x] = cells[row[x]];
  }
  for (int y = of_cell.height() - 1; y >= 0; --y) {
    std::int32_t* const row = of_cell[y];
#pragma GCC unroll 8
    for (int x = width - 1; x >= 0; --x) {
      const std::int32_t next = row[x];
      std::int32_t end = cells[next];
      if (end < 0) [[unlikely]] {
        while (end < 0) end = cells[cells[end]];
        cells[next] = end;
      }
      row[x] = end;
    }
  }
}

}  // namespace oreflow::watershed
