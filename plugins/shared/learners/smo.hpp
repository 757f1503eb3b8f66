#pragma once

#include "matrix.hpp"

namespace oreflow::learners {

struct Machine {
  std::vector<double> coefficients;  // by row; 0 but for support vectors
  double bias;
};

// Rows of a kernel are padded with zeros to a whole number of the widest vectors.
inline std::size_t padded_width(std::size_t rows) { return (rows + 7) / 8 * 8; }

// Support vector regression on a whole kernel whose diagonal is 1. It takes libsvm's steps (Fan, Chen and
// Lin, 2005), but with one signed coefficient a row in place of two, and in vector code.
Machine solve_regression(const Matrix& kernel, std::span<const double> targets, double c, double epsilon,
                         double tolerance);

}  // namespace oreflow::learners
