#pragma once

#include <cstdint>
#include <cstring>

namespace oreflow::features {

// The first column from `first` on where a row of a mask is not 0, or `end`.
inline int next_inside(const uint8_t* row, int first, int end) {
  constexpr uint64_t kOutside = 0;
  constexpr int kWord = sizeof kOutside;
  while (first + kWord <= end && std::memcmp(row + first, &kOutside, kWord) == 0) first += kWord;
  while (first < end && row[first] == 0) ++first;
  return first;
}

}  // namespace oreflow::features
