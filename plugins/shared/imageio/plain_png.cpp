#include "imageio/plain_png.hpp"

#include <libdeflate.h>

#include <memory>
#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "imageio/plain_png.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::imageio::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A pixel depends on the one before, so the lanes are its channels. Up to three bytes past each row are
// touched.
using Pixel = hn::CappedTag<int16_t, 4>;

template <int kFilter>
HWY_INLINE hn::Vec<Pixel> predict(hn::Vec<Pixel> left, hn::Vec<Pixel> up, hn::Vec<Pixel> corner) {
  if (kFilter == 0) return hn::Zero(Pixel());
  if (kFilter == 1) return left;
  if (kFilter == 2) return up;
  if (kFilter == 3) return hn::ShiftRight<1>(hn::Add(left, up));
  // Paeth's: the neighbour nearest to left + up - corner.
  const auto from_left = hn::Abs(hn::Sub(up, corner));
  const auto from_up = hn::Abs(hn::Sub(left, corner));
  const auto from_corner = hn::Abs(hn::Add(left, hn::Sub(up, hn::Add(corner, corner))));
  return hn::IfThenElse(hn::Gt(from_left, hn::Min(from_up, from_corner)),
                        hn::IfThenElse(hn::Gt(from_up, from_corner), corner, up), left);
}

template <int kFilter>
void unfilter_row(const uint8_t* filtered, const uint8_t* above, uint8_t* row, size_t length,
                  size_t channels) {
  const Pixel pixel;
  const hn::Rebind<uint8_t, Pixel> bytes;
  for (size_t channel = 0; channel < channels; channel += hn::Lanes(pixel)) {
    auto left = hn::Zero(pixel);
    auto corner = left;
    for (size_t x = channel; x < length; x += channels) {
      const auto up = hn::PromoteTo(pixel, hn::LoadU(bytes, above + x));
      const auto rest = hn::PromoteTo(pixel, hn::LoadU(bytes, filtered + x));
      left = hn::And(hn::Add(rest, predict<kFilter>(left, up, corner)), hn::Set(pixel, 0xFF));
      corner = up;
      hn::StoreU(hn::DemoteTo(bytes, left), bytes, row + x);
    }
  }
}

// `rows` has a black row above the picture, and a spare one below.
bool unfilter(const uint8_t* filtered, cv::Mat& rows) {
  constexpr std::array kFilters{unfilter_row<0>, unfilter_row<1>, unfilter_row<2>, unfilter_row<3>,
                                unfilter_row<4>};
  const size_t length = rows.step;
  for (int y = 1; y + 1 < rows.rows; ++y, filtered += 1 + length) {
    if (*filtered >= kFilters.size()) return false;
    kFilters[*filtered](filtered + 1, rows.ptr(y - 1), rows.ptr(y), length, rows.channels());
  }
  return true;
}

}  // namespace oreflow::imageio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::imageio {
namespace {

HWY_EXPORT(unfilter);

constexpr std::size_t kSignatureBytes = 8;
constexpr std::size_t kChunkFrameBytes = 12;  // length, type and checksum
constexpr int kOverrunBytes = 3;

std::uint32_t big_endian(Bytes bytes) {
  return std::uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

// Empty where a chunk is damaged or needs the general decoder.
std::vector<std::uint8_t> packed_pixels(Bytes content) {
  std::vector<std::uint8_t> packed;
  packed.reserve(content.size());
  for (Bytes rest = content.subspan(kSignatureBytes); rest.size() >= kChunkFrameBytes;) {
    const std::size_t length = big_endian(rest);
    if (length > rest.size() - kChunkFrameBytes ||
        libdeflate_crc32(0, &rest[4], 4 + length) != big_endian(rest.subspan(8 + length)))
      break;
    const std::string_view type(reinterpret_cast<const char*>(&rest[4]), 4);
    if (type == "IEND") return packed;
    if (type == "IDAT")
      packed.insert(packed.end(), &rest[8], &rest[8 + length]);
    else if (type == "eXIf" || (type[0] < 'a' && type != "IHDR"))
      break;
    rest = rest.subspan(kChunkFrameBytes + length);
  }
  return {};
}

}  // namespace

cv::Mat decode_plain_png(Bytes content, cv::Size size, int channels) {
  const std::vector<std::uint8_t> packed = packed_pixels(content);
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (packed.empty() || !inflater || size.width < kOverrunBytes) return {};
  const std::size_t count = (1 + static_cast<std::size_t>(size.width) * channels) * size.height;
  cv::AutoBuffer<std::uint8_t> filtered(count + kOverrunBytes);
  if (libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), filtered.data(), count,
                                 nullptr) != LIBDEFLATE_SUCCESS)
    return {};
  cv::Mat rows(size.height + 2, size.width, CV_8UC(channels));
  rows.row(0).setTo(0);
  if (!HWY_DYNAMIC_DISPATCH(unfilter)(filtered.data(), rows)) return {};
  return rows.rowRange(1, size.height + 1);
}

}  // namespace oreflow::imageio
#endif
