#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace oreflow::watershed {

// A picture with a margin, so that a kernel may read neighbours and run past a row's end without
// tests. Its memory is kept from one size to the next.
template <class T>
class Plane {
 public:
  static constexpr int kMargin = 4;
  static constexpr int kOverrun = 64;  // values past a row's end that a kernel may read or write

  // `spare` more values follow the last row, from the start of row `height` on.
  void resize(int width, int height, int spare = 0) {
    width_ = width;
    height_ = height;
    stride_ = (width + 2 * kMargin + kOverrun + kAlignment - 1) / kAlignment * kAlignment;
    const std::ptrdiff_t needed = offset(height + kMargin) + spare;
    if (needed <= capacity_) return;
    capacity_ = 0;
    values_ = hwy::AllocateAligned<T>(needed);
    if (!values_) throw std::bad_alloc();
    capacity_ = needed;
    std::fill_n(values_.get(), needed, T{});
  }

  int width() const { return width_; }
  int height() const { return height_; }
  int stride() const { return stride_; }  // the same for all planes of one width
  T* operator[](int y) { return values_.get() + offset(y); }
  const T* operator[](int y) const { return values_.get() + offset(y); }

  // Repeats the outermost values into the margin.
  void extend() {
    for (int y = 0; y < height_; ++y) extend_row(y);
    repeat_top();
    repeat_bottom();
  }
  void repeat_top() {
    for (int y = -kMargin; y < 0; ++y) std::copy_n((*this)[0] - kMargin, stride_, (*this)[y] - kMargin);
  }
  void repeat_bottom() {
    for (int y = height_; y < height_ + kMargin; ++y)
      std::copy_n((*this)[height_ - 1] - kMargin, stride_, (*this)[y] - kMargin);
  }
  void extend_row(int y) {
    T* row = (*this)[y];
    std::fill_n(row - kMargin, kMargin, row[0]);
    std::fill_n(row + width_, kMargin, row[width_ - 1]);
  }

  // Fills the ring of values just outside the picture.
  void surround(T value) {
    for (int y = 0; y < height_; ++y) (*this)[y][-1] = (*this)[y][width_] = value;
    for (const int y : {-1, height_}) std::fill_n((*this)[y] - 1, width_ + 2, value);
  }

 private:
  static constexpr int kAlignment = 32;

  std::ptrdiff_t offset(int y) const {
    return static_cast<std::ptrdiff_t>(y + kMargin) * stride_ + kAlignment;
  }

  hwy::AlignedFreeUniquePtr<T[]> values_;
  std::ptrdiff_t capacity_ = 0;
  int width_ = 0;
  int height_ = 0;
  int stride_ = 0;
};

}  // namespace oreflow::watershed
