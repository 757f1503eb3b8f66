#pragma once

#include "matrix.hpp"

namespace oreflow::learners {

struct Machine {
  std::vector<double> coefficients;  // by row; 0 but for support vectors
  double bias;
};

// Rows of a kernel are padded with zeros to a whole number of the widest vectors.
inline std::size_t padded_width(std::size_t rows) { return (rows + 7) / 8 * 8; }

// What a machine is to learn, by row. For classes the targets are 1 and -1, a coefficient has its target's
// sign, and epsilon is 0.
struct MachineTask {
  std::vector<double> targets;
  std::vector<double> lows;  // of the coefficients
  std::vector<double> highs;
  double epsilon = 0;
};

// A support vector machine on a whole kernel whose diagonal is 1. It takes libsvm's steps (Fan, Chen and
// Lin, 2005), but with one signed coefficient a row, and in vector code.
Machine solve_machine(const Matrix& kernel, const MachineTask& task, double tolerance);

}  // namespace oreflow::learners
