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
  rays_.start(relief);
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
  const Plane<std::int16_t>& plane = relief.octaves[octave];
  steps_.resize(plane.width(), 1);
  summits_.resize(words_for(plane.width()));
  for (int row = 0; row < plane.height(); ++row) {
    uphill_row(plane[row], plane.stride(), plane.width(), steps_[0], summits_.data());
    for_each_bit(summits_.data(), plane.width(), [&](int column) {
      const int x = column << octave;
      const int y = row << octave;
      if (plane[row][column] - relief.blurred(octave + 2, x, y) < kMinProminence * relief.contrast) return;
      if (std::exchange(tried_[y / kSamePlaceCells][x / kSamePlaceCells], 1) != 0) return;
      const std::optional<Dome> dome = rays_.trace_dome(x, y);
      if (!dome) return;
      domes_.push_back(*dome);
      if (dome->evidence > kBeyondDoubt) pass_over_specks(*dome);
    });
  }
}

}  // namespace oreflow::watershed
