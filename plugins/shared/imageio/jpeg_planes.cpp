#include "imageio/jpeg_planes.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <opencv2/core/hal/hal.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "imageio/jpeg_planes.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::imageio::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A lane stands for two pixels side by side, which share a chroma sample.
constexpr hn::CappedTag<int16_t, JpegPlanes::kSpareBytes / 2> kPairs;
constexpr hn::RebindToUnsigned<decltype(kPairs)> kUnsigned;
using Values = hn::Vec<decltype(kPairs)>;

HWY_INLINE Values all(int value) { return hn::Set(kPairs, static_cast<int16_t>(value)); }
HWY_INLINE Values high_byte(Values value) {
  return hn::BitCast(kPairs, hn::ShiftRight<8>(hn::BitCast(kUnsigned, value)));
}
HWY_INLINE void store_pairs(Values left, Values right, int16_t* pairs) {
  hn::StoreU(left | hn::ShiftLeft<8>(right), kPairs, pairs);
}

struct Colours {
  Values blue, green, red;
};

// JFIF's equations, rounded as libjpeg does. Green's factors have 16 bits, and are applied a byte at a time.
HWY_INLINE Colours colours_of(Values luma, Values blue, Values red) {
  const auto green = hn::ShiftRight<8>(red * all(73) - blue * all(88) + all(128) +
                                       hn::ShiftRight<8>(red * all(46) - blue * all(26)));
  const auto level = [&](Values offset) HWY_ATTR { return hn::Clamp(luma + offset, all(0), all(255)); };
  return {level(blue + blue + hn::MulFixedPoint15(blue, all(-7471))), level(green - red),
          level(red + hn::MulFixedPoint15(red, all(13173)))};
}

// (3735 B + 19235 G + 9798 R) / 2^15, likewise.
HWY_INLINE Values gray_of(const Colours& colours) {
  const auto weigh = [&](int blue, int green, int red) HWY_ATTR {
    const auto term = [](Values level, int weight)
                          HWY_ATTR { return hn::BitCast(kUnsigned, level * all(weight)); };
    return hn::BitCast(kPairs,
                       term(colours.blue, blue) + term(colours.green, green) + term(colours.red, red));
  };
  return hn::ShiftRight<7>(weigh(14, 75, 38) + high_byte(weigh(151, 35, 70)) + all(64));
}

// Rows of 16-bit values with room on both sides.
cv::Mat_<int16_t> scratch_rows(int rows, int pairs) {
  return cv::Mat_<int16_t>(rows, pairs + 2 * JpegPlanes::kSpareBytes, int16_t{0})
      .colRange(JpegPlanes::kSpareBytes, JpegPlanes::kSpareBytes + pairs);
}

// Chroma is enlarged with weights of 3 to 1 on each axis. This is the vertical half, centred on 0.
HWY_INLINE void enlarge_down(const cv::Mat& chroma, int y, int16_t* sums) {
  const hn::Rebind<uint8_t, decltype(kPairs)> bytes;
  const uint8_t* near = chroma.ptr(y / 2);
  const uint8_t* far = chroma.ptr(std::clamp(y / 2 + (y % 2 == 0 ? -1 : 1), 0, chroma.rows - 1));
  const int width = chroma.cols;
  for (int x = 0; x < width; x += hn::Lanes(kPairs)) {
    const auto own = hn::PromoteTo(kPairs, hn::LoadU(bytes, near + x));
    hn::StoreU(own + own + own + hn::PromoteTo(kPairs, hn::LoadU(bytes, far + x)) - all(4 * 128), kPairs,
               sums + x);
  }
  sums[-1] = sums[0];
  sums[width] = sums[width - 1];
}

// Calls `visit(pair, left, right)` along row y.
template <class Visit>
HWY_INLINE void convert_row(const JpegPlanes& planes, int y, cv::Mat_<int16_t>& chroma, const Visit& visit) {
  int16_t* blue = chroma[0];
  int16_t* red = chroma[1];
  enlarge_down(planes.blue, y, blue);
  enlarge_down(planes.red, y, red);
  const auto* luma = planes.luma.ptr<int16_t>(y);
  for (int x = 0, pairs = chroma.cols; x < pairs; x += hn::Lanes(kPairs)) {
    const auto toward = [&](const int16_t* sums, int side, int rounding) HWY_ATTR {
      const auto own = hn::LoadU(kPairs, sums + x);
      return hn::ShiftRight<4>(own + own + own + hn::LoadU(kPairs, sums + x + side) + all(rounding));
    };
    const auto both = hn::LoadU(kPairs, luma + x);
    visit(x, colours_of(both & all(0xFF), toward(blue, -1, 8), toward(red, -1, 8)),
          colours_of(high_byte(both), toward(blue, 1, 7), toward(red, 1, 7)));
  }
}

void measure_planes(const JpegPlanes& planes, GrayFirst& picture) {
  constexpr int kRowsPerSum = 64;  // a pair's sum over so many fits 15 bits
  const int pairs = planes.blue.cols;
  cv::Mat_<int16_t> chroma = scratch_rows(2, pairs);
  cv::Mat_<int16_t> gray = scratch_rows(1, pairs);
  cv::Mat_<int16_t> sums = scratch_rows(3, pairs);
  picture.gray.create(planes.luma.size(), CV_8U);
  const std::array rows{sums[0], sums[1], sums[2], gray[0]};
  for (int y = 0; y < planes.luma.rows; ++y) {
    convert_row(planes, y, chroma, [rows](int x, const Colours& left, const Colours& right) HWY_ATTR {
      const auto add = [x](int16_t* sum, Values more)
                           HWY_ATTR { hn::StoreU(hn::LoadU(kPairs, sum + x) + more, kPairs, sum + x); };
      add(rows[0], left.blue + right.blue);
      add(rows[1], left.green + right.green);
      add(rows[2], left.red + right.red);
      store_pairs(gray_of(left), gray_of(right), rows[3] + x);
    });
    std::memcpy(picture.gray.ptr(y), gray[0], picture.gray.cols);
    if ((y + 1) % kRowsPerSum != 0 && y + 1 < planes.luma.rows) continue;
    for (int channel = 0; channel < 3; ++channel) {
      picture.mean_bgr[channel] += std::accumulate(rows[channel], rows[channel] + pairs, 0);
      std::fill_n(rows[channel], pairs + JpegPlanes::kSpareBytes, 0);
    }
  }
  for (double& sum : picture.mean_bgr.val) sum /= static_cast<double>(planes.luma.total());
}

void fill_bgr(const JpegPlanes& planes, cv::Mat& bgr) {
  cv::Mat_<int16_t> chroma = scratch_rows(2, planes.blue.cols);
  cv::Mat_<int16_t> channels = scratch_rows(3, planes.blue.cols);
  const std::array rows{channels[0], channels[1], channels[2]};
  std::array<const uint8_t*, 3> bytes{channels.ptr(0), channels.ptr(1), channels.ptr(2)};
  for (int y = 0; y < bgr.rows; ++y) {
    convert_row(planes, y, chroma, [rows](int x, const Colours& left, const Colours& right) HWY_ATTR {
      store_pairs(left.blue, right.blue, rows[0] + x);
      store_pairs(left.green, right.green, rows[1] + x);
      store_pairs(left.red, right.red, rows[2] + x);
    });
    cv::hal::merge8u(bytes.data(), bgr.ptr(y), bgr.cols, 3);
  }
}

}  // namespace oreflow::imageio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::imageio {

HWY_EXPORT(measure_planes);
HWY_EXPORT(fill_bgr);

GrayFirst gray_first(const JpegPlanes& planes) {
  GrayFirst picture;
  HWY_DYNAMIC_DISPATCH(measure_planes)(planes, picture);
  picture.make_bgr = [planes] {
    cv::Mat bgr(planes.luma.size(), CV_8UC3);
    HWY_DYNAMIC_DISPATCH(fill_bgr)(planes, bgr);
    return bgr;
  };
  return picture;
}

}  // namespace oreflow::imageio
#endif
