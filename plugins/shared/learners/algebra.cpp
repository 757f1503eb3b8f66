#include "algebra.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

#include "kernels.hpp"

namespace oreflow::learners {
namespace {

// Eigen is built for the oldest processor, so it gets the diagonal blocks and add_product the bulk.
constexpr std::size_t kBlock = 32;

using Mapped = Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
using ConstMapped = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;

// Eigen keeps columns together, so it sees the transpose.
template <class Map, class T>
Map transpose_of(View<T> view) {
  return Map(view.data, view.columns, view.rows, Eigen::OuterStride<>(view.row_step));
}

}  // namespace

void add_gram(View<const double> rows, Matrix& sum) {
  const std::size_t band = rows.columns > 256 ? 128 : 16;
  for (std::size_t top = 0; top < rows.columns; top += band) {
    const std::size_t height = std::min(band, rows.columns - top);
    add_product(rows.block(0, top, rows.rows, height).transposed(), rows.block(0, 0, rows.rows, top + height),
                sum.view().block(top, 0, height, top + height));
  }
}

Matrix cholesky(Matrix symmetric) {
  const View<double> all = symmetric.view();
  for (std::size_t left = 0; left < all.rows; left += kBlock) {
    const std::size_t width = std::min(kBlock, all.rows - left);
    const std::size_t below = all.rows - left - width;
    Matrix known(all.block(left, 0, width, left).transposed());
    for (double& value : known.values) value = -value;
    add_product(all.block(left, 0, width + below, left), known.view(),
                all.block(left, left, width + below, width));

    auto diagonal = transpose_of<Mapped>(all.block(left, left, width, width));
    const Eigen::LLT<Eigen::MatrixXd> factor(diagonal.transpose());
    if (factor.info() != Eigen::Success)
      throw std::runtime_error("the features are too collinear for these parameters: regularise more");
    diagonal = factor.matrixU();
    if (below > 0)
      factor.matrixL().solveInPlace(transpose_of<Mapped>(all.block(left + width, left, below, width)));
  }
  return symmetric;
}

Matrix solve_lower(const Matrix& lower, Matrix right) {
  transpose_of<ConstMapped>(lower.view())
      .triangularView<Eigen::Upper>()
      .solveInPlace<Eigen::OnTheRight>(transpose_of<Mapped>(right.view()));
  return right;
}

Matrix solve_cholesky(const Matrix& lower, Matrix right) {
  right = solve_lower(lower, std::move(right));
  transpose_of<ConstMapped>(lower.view())
      .transpose()
      .triangularView<Eigen::Lower>()
      .solveInPlace<Eigen::OnTheRight>(transpose_of<Mapped>(right.view()));
  return right;
}

double dot(std::span<const double> first, std::span<const double> second) {
  // Several sums, since each addition waits for the one before.
  std::array<double, 8> sums{};
  std::size_t done = 0;
  for (; done + sums.size() <= first.size(); done += sums.size()) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += first[done + i] * second[done + i];
  }
  double rest = 0;
  for (; done < first.size(); ++done) rest += first[done] * second[done];
  return rest + (((sums[0] + sums[2]) + (sums[4] + sums[6])) + ((sums[1] + sums[3]) + (sums[5] + sums[7])));
}

double squared_length(std::span<const double> values) { return dot(values, values); }

double softmax(std::span<double> scores, std::size_t width) {
  double log_sums = 0;
  for (std::size_t first = 0; first < scores.size(); first += width) {
    const std::span row = scores.subspan(first, width);
    double largest = row[0];
    for (const double score : row) largest = std::max(largest, score);
    for (double& score : row) score -= largest;
    log_sums += largest;
  }
  exponentiate(scores);
  for (std::size_t first = 0; first < scores.size(); first += width) {
    const std::span row = scores.subspan(first, width);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& score : row) score *= 1 / sum;
    log_sums += std::log(sum);
  }
  return log_sums;
}

void normalise(std::span<double> weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight = sum > 0 ? weight / sum : 1 / static_cast<double>(weights.size());
}

}  // namespace oreflow::learners
