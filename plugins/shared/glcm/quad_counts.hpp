#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace oreflow::features {

// A joint histogram of the grey levels of 2x2 quads of pixels,  a b
//                                                               c d.
class QuadCounts {
 public:
  static constexpr int kMaxLevels = 16;
  // Counts of the pairs ab, ac, ad and bc, by first level and then second.
  using Pairs = std::array<std::array<std::array<uint32_t, kMaxLevels>, kMaxLevels>, 4>;

  explicit QuadCounts(int levels) : levels_(levels), counts_(1 << 16) {}

  // Counts adjacent quads, which span one pixel more than their number in each row.
  void add(const uint8_t* above, const uint8_t* below, int quads);
  Pairs pairs() const;

 private:
  int levels_;
  std::vector<uint32_t> counts_;  // by the hexadecimal number abcd
  std::vector<uint16_t> codes_;
};

}  // namespace oreflow::features
