// A row of marks, one bit for each column.
#pragma once

#include <bit>
#include <cstdint>

namespace oreflow::watershed {

constexpr int kWordBits = 64;

constexpr int words_for(int bits) { return (bits + kWordBits - 1) / kWordBits; }

// Always inline, so that it has the instruction set of a kernel that calls it.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(const std::uint64_t* bits, int width, const Visit& visit) {
  for (int word = 0; word < words_for(width); ++word)
    for (std::uint64_t rest = bits[word]; rest != 0; rest &= rest - 1)
      visit(word * kWordBits + std::countr_zero(rest));
}

}  // namespace oreflow::watershed
