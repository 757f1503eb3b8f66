#include "watershed/basins.hpp"

#include <cmath>

#include "watershed/row_kernels.hpp"

// Until its basin is known, a cell holds the complement of its uphill neighbour's index.
namespace oreflow::watershed {
namespace {

// A dome's outline is the last ring before the rise. Its valley lies half a ring further out.
constexpr float kClaimedShare = 1.05F;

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
    if (of_cell[dome.y][dome.x] < 0) claim(dome);
  follow_ascents();
}

// Takes the free cells inside the dome's outline.
void Basins::claim(const Dome& dome) {
  const int basin = static_cast<int>(summits.size());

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
    for (int y = std::max<int>(top, std::ceil(upper.first)); y <= bottom && y <= lower.first; ++y) {
      const float x = upper.second + (y - upper.first) * slope;
      left_[y - top] = std::min(left_[y - top], x);
      right_[y - top] = std::max(right_[y - top], x);
    }
  }
  int area = 1;
  for (int y = top; y <= bottom; ++y) {
    std::int32_t* cells = of_cell[y];
    const int first = std::max<int>(0, std::ceil(left_[y - top]));
    const int last = std::min<int>(of_cell.width() - 1, std::floor(right_[y - top]));
    for (int x = first; x <= last; ++x) cells[x] = cells[x] < 0 ? basin : cells[x];
    area += std::max(0, last - first + 1);
  }
  of_cell[dome.y][dome.x] = basin;
  summits.push_back({dome.x, dome.y, area});
}

void Basins::follow_ascents() {
  std::int32_t* cells = of_cell[0];
  const int width = of_cell.width();
  const int stride = of_cell.stride();
  const auto jump = [cells](int at) { return cells[cells[at] < 0 ? ~cells[at] : at]; };
  // The sweep down settles the paths that lead up, and the sweep back nearly all others at one step.
  for (int y = 0; y < of_cell.height(); ++y)
    for (int first = y * stride, at = first; at < first + width; ++at) {
      if (cells[at] == ~at) [[unlikely]] {
        cells[at] = static_cast<int>(summits.size());
        summits.push_back({at - first, y});
      }
      cells[at] = jump(at);
    }
  for (int y = of_cell.height() - 1; y >= 0; --y)
    for (int first = y * stride, at = first + width - 1; at >= first; --at) {
      int end = jump(at);
      while (end < 0) {
        const int next = ~end;
        end = cells[next] = jump(next);
      }
      cells[at] = end;
    }
}

}  // namespace oreflow::watershed
