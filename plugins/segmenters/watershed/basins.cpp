#include "watershed/basins.hpp"

#include <cmath>

#include "watershed/row_kernels.hpp"

// While the basins are built, a cell holds the index of its uphill neighbour, or, once it is known,
// the complement of its basin's number.
namespace oreflow::watershed {
namespace {

constexpr float kClaimedShare = 0.9F;  // of a dome's radius; the ascent settles the rest

}  // namespace

void Basins::build(Relief& relief, const std::vector<Dome>& domes) {
  Plane<float>& level = relief.level;
  of_cell.resize(level.width(), level.height());
  level.surround(-1);
  for (int y = 0; y < level.height(); ++y)
    uphill_row(level[y], level.stride(), y * level.stride(), level.width(), of_cell[y]);
  level.extend();

  summits.clear();
  for (const Dome& dome : domes)
    if (of_cell[dome.y][dome.x] >= 0) claim(dome);
  follow_ascents();
}

// Takes the free cells inside the dome's outline.
void Basins::claim(const Dome& dome) {
  const int basin = static_cast<int>(summits.size());
  summits.push_back({dome.x, dome.y, true});

  const RayDirections& directions = ray_directions();
  const float reach = *std::max_element(dome.radius.begin(), dome.radius.end());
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
    for (int y = std::max<int>(top, std::ceil(upper.first)); y <= bottom && y <= lower.first; ++y) {
      const float x = upper.second + (y - upper.first) * slope;
      left_[y - top] = std::min(left_[y - top], x);
      right_[y - top] = std::max(right_[y - top], x);
    }
  }
  for (int y = top; y <= bottom; ++y) {
    std::int32_t* cells = of_cell[y];
    const int last = std::min<int>(of_cell.width() - 1, std::floor(right_[y - top]));
    for (int x = std::max<int>(0, std::ceil(left_[y - top])); x <= last; ++x)
      cells[x] = cells[x] < 0 ? cells[x] : ~basin;
  }
  of_cell[dome.y][dome.x] = ~basin;
}

void Basins::follow_ascents() {
  std::int32_t* cells = of_cell[0];
  const int width = of_cell.width();
  const int stride = of_cell.stride();
  const auto jump = [cells](int at) { return cells[at] < 0 ? at : cells[at]; };
  // A sweep each way settles the paths that only go up or only go down the picture, without a branch.
  for (int y = 0; y < of_cell.height(); ++y)
    for (int at = y * stride; at < y * stride + width; ++at) {
      if (cells[at] == at) [[unlikely]] {
        cells[at] = ~static_cast<int>(summits.size());
        summits.push_back({at - y * stride, y});
      }
      const int next = jump(at);
      cells[at] = cells[next];
    }
  for (int y = of_cell.height() - 1; y >= 0; --y)
    for (int at = y * stride + width - 1; at >= y * stride; --at) {
      int end = cells[jump(at)];
      while (end >= 0) end = cells[end];
      cells[at] = end;
    }
  for (int y = 0; y < of_cell.height(); ++y)
    for (int at = y * stride; at < y * stride + width; ++at) cells[at] = ~cells[at];
}

}  // namespace oreflow::watershed
