// Samples of rows that are the same on every run. A fixed stride would beat against cells or classes that
// take turns, so each row is drawn from a stretch of its own.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace oreflow {

// At most `most` positions below `count`, rising: one from each of that many equal stretches.
std::vector<std::size_t> spread_sample(std::size_t count, std::size_t most);

// About `most` of the rising `rows`, rising. Each group, numbered from 0, keeps its share and a few at least.
std::vector<std::size_t> thinned(std::span<const std::size_t> rows, std::size_t most,
                                 const std::function<std::size_t(std::size_t)>& group_of);

}  // namespace oreflow
