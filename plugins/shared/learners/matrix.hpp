#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace oreflow::learners {

// A window on numbers that are kept elsewhere.
template <class T>
struct View {
  T* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_step = columns;
  std::size_t column_step = 1;

  T& operator()(std::size_t row, std::size_t column) const {
    return data[row * row_step + column * column_step];
  }
  operator View<const T>() const { return {data, rows, columns, row_step, column_step}; }
  View transposed() const { return {data, columns, rows, column_step, row_step}; }
  View block(std::size_t top, std::size_t left, std::size_t height, std::size_t width) const {
    return {data + top * row_step + left * column_step, height, width, row_step, column_step};
  }
};

template <class T>
View<T> as_row(std::span<T> values) {
  return {values.data(), 1, values.size()};
}

// Row after row, zero at first.
template <class T>
struct Grid {
  Grid() = default;
  Grid(std::size_t height, std::size_t width) : rows(height), columns(width), values(height * width) {}
  explicit Grid(View<const T> from) : Grid(from.rows, from.columns) {
    for (std::size_t i = 0; i < rows; ++i)
      for (std::size_t j = 0; j < columns; ++j) (*this)(i, j) = from(i, j);
  }

  T& operator()(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  T operator()(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
  std::span<T> row(std::size_t position) { return {values.data() + position * columns, columns}; }
  std::span<const T> row(std::size_t position) const { return {values.data() + position * columns, columns}; }
  View<T> view() { return {values.data(), rows, columns}; }
  View<const T> view() const { return {values.data(), rows, columns}; }

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<T> values;
};

using Matrix = Grid<double>;

}  // namespace oreflow::learners
