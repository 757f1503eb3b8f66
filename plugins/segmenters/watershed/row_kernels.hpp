// The watershed's vector kernels. Each does one row of a Plane, and uses its margin and overrun.
#pragma once

#include <bit>
#include <cstdint>

namespace oreflow::watershed {

constexpr int kSmoothGain = 16;

// The 3×3 binomial blur, times kSmoothGain.
void smooth_row(const std::uint8_t* gray, int stride, int width, std::int16_t* smooth);

// The square root of the grey level of each 2×2 cell, blurred by (1 3 3 1) on both axes.
void cell_row(const std::int16_t* smooth, int stride, int cells, float* level);

// The (1 4 6 4 1) blur of values that lie `step` apart.
void blur_row(const float* values, int step, int width, float* blurred);

void every_other(const float* values, int kept, float* result);

// The complement of the index of each value's steepest higher neighbour, or of its own at a summit.
// Of equal values the earlier counts as higher. The row starts at index `first`.
void uphill_row(const float* level, int stride, int first, int width, std::int32_t* uphill);

struct LabelRows {
  const std::uint16_t* above;
  const std::uint16_t* here;
  const std::uint16_t* below;
};

// Gives each pixel the label of the neighbour one step uphill on each axis.
void climb_row(LabelRows rows, const std::int16_t* smooth, int stride, int width, std::uint16_t* labels);

// Clears the labels of the pixels that are darker than their cut.
void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels);

constexpr int words_for(int bits) { return (bits + 63) / 64; }

// Sets bit x where the rows differ at x, and clears the rest of the last word.
void mark_changes(const std::uint16_t* first, const std::uint16_t* second, int width, std::uint64_t* bits);
void mark_changes(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits);

template <class Visit>
void for_each_bit(const std::uint64_t* bits, int width, Visit visit) {
  for (int word = 0; word < words_for(width); ++word)
    for (std::uint64_t rest = bits[word]; rest != 0; rest &= rest - 1)
      visit(word * 64 + std::countr_zero(rest));
}

}  // namespace oreflow::watershed
