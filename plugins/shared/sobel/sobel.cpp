#include "sobel/sobel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sobel/sobel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<int16_t, 32>;

// The kernels are each other's transposes, so one sum serves both. `along` steps toward the positive weights.
HWY_INLINE hn::Vec<Words> respond(const uint8_t* centre, ptrdiff_t along, ptrdiff_t across) {
  const Words words;
  const hn::Rebind<uint8_t, Words> bytes;
  const auto rise = [&](int reach, int side) HWY_ATTR {
    const uint8_t* middle = centre + side * across;
    return hn::Sub(hn::PromoteTo(words, hn::LoadU(bytes, middle + reach * along)),
                   hn::PromoteTo(words, hn::LoadU(bytes, middle - reach * along)));
  };
  const auto both = [&](int reach, int side)
                        HWY_ATTR { return hn::Add(rise(reach, side), rise(reach, -side)); };
  const auto times = [&](int16_t weight, auto sum) HWY_ATTR { return hn::Mul(hn::Set(words, weight), sum); };
  const auto far = hn::Add(times(10, rise(2, 0)), hn::Add(times(8, both(2, 1)), times(5, both(2, 2))));
  const auto near = hn::Add(times(20, rise(1, 0)), hn::Add(times(10, both(1, 1)), times(4, both(1, 2))));
  return hn::Add(far, near);
}

// `padded` has two more pixels on each side than the gradients, whose width is a multiple of 32.
void fill_gradients(const cv::Mat& padded, Gradients& gradients) {
  const Words words;
  const auto row_step = static_cast<ptrdiff_t>(padded.step);
  const size_t width = gradients.right.cols;
  for (int y = 0; y < gradients.right.rows; ++y) {
    const uint8_t* row = padded.ptr(y + 2) + 2;
    short* right = gradients.right[y];
    short* up = gradients.up[y];
    for (size_t x = 0; x < width; x += hn::Lanes(words)) {
      hn::StoreU(respond(row + x, 1, row_step), words, right + x);
      hn::StoreU(respond(row + x, -row_step, 1), words, up + x);
    }
  }
}

}  // namespace oreflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow {

HWY_EXPORT(fill_gradients);

Gradients sobel_5x5(const cv::Mat& gray) {
  const int width = static_cast<int>(cv::alignSize(gray.cols, 32));
  cv::Mat padded;
  cv::copyMakeBorder(gray, padded, 2, 2, 2, width - gray.cols + 2,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  Gradients gradients{cv::Mat_<short>(gray.rows, width), cv::Mat_<short>(gray.rows, width)};
  HWY_DYNAMIC_DISPATCH(fill_gradients)(padded, gradients);
  return {gradients.right.colRange(0, gray.cols), gradients.up.colRange(0, gray.cols)};
}

}  // namespace oreflow
#endif
