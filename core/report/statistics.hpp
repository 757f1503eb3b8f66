#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace oreflow::core::report {

// Both pass over rows with a NaN, and give NaN where the result is undefined.
// Pearson's.
double correlation(std::span<const double> first, std::span<const double> second);
// Of a one-way analysis of variance. Infinite where the values vary between classes only.
double f_score(std::span<const double> values, std::span<const double> classes);

}  // namespace oreflow::core::report
