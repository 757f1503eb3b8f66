#pragma once

#include <vector>

namespace oreflow::watershed {

// The root of an item in a forest whose roots are their own parents. Halves the path on the way.
inline int find_root(std::vector<int>& parents, int item) {
  while (parents[item] != parents[parents[item]]) item = parents[item] = parents[parents[item]];
  return parents[item];
}

}  // namespace oreflow::watershed
