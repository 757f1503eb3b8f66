// The watershed's vector kernels. Each does one row of a Plane, and uses its margin and overrun.
#pragma once

#include <cstdint>

#include "watershed/bit_rows.hpp"

namespace oreflow::watershed {

constexpr int kSmoothGain = 16;
constexpr int kLevelGain = 2048;  // times the square root of 255 is within 15 bits

// The 3×3 binomial blur, times kSmoothGain, of the row above `gray`. `upper` and `middle` are the two rows
// before `gray`, blurred along their length; `gray`'s own takes the place of `upper`.
void smooth_row(const std::uint8_t* gray, std::int16_t* upper, const std::int16_t* middle, int width,
                std::int16_t* smooth);

// kLevelGain times the square root of the grey of each 2×2 cell, blurred by (1 3 3 1) on both axes.
void cell_row(const std::int16_t* smooth, int stride, int cells, std::int16_t* scratch, std::int16_t* level);

// The (1 4 6 4 1) blur on both axes.
void blur_row(const std::int16_t* level, int stride, int width, std::int16_t* scratch, std::int16_t* blurred);

void every_other(const std::int16_t* values, int kept, std::int16_t* result);

// The step to each value's steepest higher neighbour. Of equal values the earlier counts as higher. Summits
// have a step of 0, and are marked.
void uphill_row(const std::int16_t* level, int stride, int width, std::int16_t* steps,
                std::uint64_t* summits);

// The index that each step leads to, in a row that starts at index `first`.
void link_row(const std::int16_t* steps, int first, int width, std::int32_t* links);

// Sets the negative values among `count` to `basin`.
void claim_row(std::int32_t* cells, int count, std::int32_t basin);

void add_to_columns(const std::int16_t* level, int width, std::int32_t* sums);

// Marks where the rows differ.
void mark_changes(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits);

// Spreads the two 16-bit halves of each cell's value over its two pixels.
void widen_row(const std::int32_t* cells, int count, std::uint16_t* low, std::int16_t* high);

// Three rows in which each pixel has the label of its brighter neighbour to the left or right.
struct SidewaysRows {
  const std::uint16_t* above;
  const std::uint16_t* here;
  std::uint16_t* below;  // made from `labels_below`
};

// Gives each pixel the label that lies one step uphill on each axis.
void climb_row(const std::uint16_t* labels_below, SidewaysRows rows, const std::int16_t* smooth, int stride,
               int width, std::uint16_t* labels);

// Clears the labels of the pixels that are darker than their cut.
void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels);

}  // namespace oreflow::watershed
