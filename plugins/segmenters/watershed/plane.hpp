#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace oreflow::watershed {

// A picture with a margin, so that a kernel may read neighbours and run past a row's end without
// tests. Its memory is kept from one size to the next.
template <class T>
class Plane {
 public:
  static constexpr int kMargin = 4;
  static constexpr int kOverrun = 64;  // values past a row's end that a kernel may read or write

  void resize(int width, int height) {
    width_ = width;
    height_ = height;
    stride_ = (width + 2 * kMargin + kOverrun + 15) / 16 * 16;
    values_.resize(std::max(values_.size(), static_cast<std::size_t>(stride_) * (height + 2 * kMargin + 1)));
  }

  int width() const { return width_; }
  int height() const { return height_; }
  int stride() const { return stride_; }  // the same for all planes of one width
  T* operator[](int y) { return values_.data() + offset(y); }
  const T* operator[](int y) const { return values_.data() + offset(y); }

  // Repeats the outermost values into the margin.
  void extend() {
    for (int y = 0; y < height_; ++y) extend_row((*this)[y], width_);
    for (int step = 1; step <= kMargin; ++step) {
      std::copy_n((*this)[0] - kMargin, stride_, (*this)[-step] - kMargin);
      std::copy_n((*this)[height_ - 1] - kMargin, stride_, (*this)[height_ - 1 + step] - kMargin);
    }
  }
  static void extend_row(T* row, int width) {
    std::fill_n(row - kMargin, kMargin, row[0]);
    std::fill_n(row + width, kMargin, row[width - 1]);
  }

  // Fills the ring of values just outside the picture.
  void surround(T value) {
    for (int y = 0; y < height_; ++y) (*this)[y][-1] = (*this)[y][width_] = value;
    for (const int y : {-1, height_}) std::fill_n((*this)[y] - 1, width_ + 2, value);
  }

 private:
  std::ptrdiff_t offset(int y) const { return static_cast<std::ptrdiff_t>(y + kMargin) * stride_ + kMargin; }

  std::vector<T> values_;
  int width_ = 0;
  int height_ = 0;
  int stride_ = 0;
};

}  // namespace oreflow::watershed
