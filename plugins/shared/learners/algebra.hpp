#pragma once

#include "matrix.hpp"

namespace oreflow::learners {

// Adds rows' rows to the lower triangle of `sum`, and to some of the rest.
void add_gram(View<const double> rows, Matrix& sum);

// Turns the lower triangle of a symmetric matrix into L, with L L' the matrix.
// Throws unless it is positive definite.
Matrix cholesky(Matrix symmetric);
// X, from L X = right.
Matrix solve_lower(const Matrix& lower, Matrix right);
// X, from L L' X = right.
Matrix solve_cholesky(const Matrix& lower, Matrix right);

// Of equally many.
double dot(std::span<const double> first, std::span<const double> second);
double squared_length(std::span<const double> values);
// Turns each row of logarithms of weights into shares, and adds up the logarithms of the rows' sums.
double softmax(std::span<double> scores, std::size_t width);
inline void softmax(std::span<double> scores) { softmax(scores, scores.size()); }
// Turns weights into shares.
void normalise(std::span<double> weights);

}  // namespace oreflow::learners
