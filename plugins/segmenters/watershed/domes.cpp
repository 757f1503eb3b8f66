#include "watershed/domes.hpp"

#include <utility>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr int kFinestOctave = 1;
constexpr int kCoarsestOctave = Relief::kOctaves - 3;
constexpr float kMinProminence = 0.6F;  // in contrasts, above the picture blurred four times as widely
constexpr float kBeyondDoubt = 1;
constexpr int kSamePlaceCells = 4;

}  // namespace

const std::vector<Dome>& DomeFinder::find(const Relief& relief) {
  domes_.clear();
  tried_.resize(relief.level.width() / kSamePlaceCells + 1, relief.level.height() / kSamePlaceCells + 1);
  std::fill(tried_[0], tried_[tried_.height()], 0);
  for (int octave = kCoarsestOctave; octave >= kFinestOctave; --octave) try_highlights(relief, octave);
  std::stable_sort(domes_.begin(), domes_.end(),
                   [](const Dome& first, const Dome& second) { return first.evidence > second.evidence; });
  return domes_;
}

void DomeFinder::pass_over_specks(const Dome& dome) {
  const int reach = *std::min_element(dome.radius.begin(), dome.radius.end()) / kSamePlaceCells - 1;
  const int column = dome.x / kSamePlaceCells;
  const int row = dome.y / kSamePlaceCells;
  for (int y = std::max(0, row - reach); y <= std::min(tried_.height() - 1, row + reach); ++y)
    for (int x = std::max(0, column - reach); x <= std::min(tried_.width() - 1, column + reach); ++x)
      if ((x - column) * (x - column) + (y - row) * (y - row) <= reach * reach) tried_[y][x] = 1;
}

void DomeFinder::try_highlights(const Relief& relief, int octave) {
  const Plane<float>& plane = relief.octaves[octave];
  uphill_.resize(plane.width(), 1);
  for (int row = 0; row < plane.height(); ++row) {
    uphill_row(plane[row], plane.stride(), 0, plane.width(), uphill_[0]);
    for (int column = 0; column < plane.width(); ++column) {
      if (uphill_[0][column] != ~column) continue;
      const int x = column << octave;
      const int y = row << octave;
      if (plane[row][column] - relief.blurred(octave + 2, x, y) < kMinProminence * relief.contrast) continue;
      if (std::exchange(tried_[y / kSamePlaceCells][x / kSamePlaceCells], 1) != 0) continue;
      const std::optional<Dome> dome = trace_dome(relief, x, y);
      if (!dome) continue;
      domes_.push_back(*dome);
      if (dome->evidence > kBeyondDoubt) pass_over_specks(*dome);
    }
  }
}

}  // namespace oreflow::watershed
