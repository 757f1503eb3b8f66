#include "label_census.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "label_census.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kChunk = 64;

// Compares a chunk of labels with their neighbours to the right and below. Gives a bit for each label
// that ends a run, and adds the crossings to the lanes of `crossings`.
template <class Words>
HWY_INLINE uint64_t find_run_ends(Words words, const uint16_t* row, const uint16_t* below,
                                  hn::Vec<Words>& crossings) {
  const auto one = hn::Set(words, 1);
  const auto in_bubble = [&](auto labels) HWY_ATTR { return hn::Min(labels, one); };
  uint64_t ends = 0;
  HWY_UNROLL(4)
  for (size_t x = 0; x < kChunk; x += hn::Lanes(words)) {
    const auto here = hn::LoadU(words, row + x);
    const auto right = hn::LoadU(words, row + x + 1);
    const auto down = hn::LoadU(words, below + x);
    const auto goes_on = hn::Eq(here, right);
    crossings = hn::Add(crossings, hn::IfThenZeroElse(goes_on, hn::Add(in_bubble(here), in_bubble(right))));
    crossings =
        hn::Add(crossings, hn::IfThenZeroElse(hn::Eq(here, down), hn::Add(in_bubble(here), in_bubble(down))));
    uint64_t bits = 0;
    hn::StoreMaskBits(words, hn::Not(goes_on), reinterpret_cast<uint8_t*>(&bits));
    ends |= bits << x;
  }
  return ends;
}

// Works run by run. Labels past the end of `area_px` are counted in its last entry.
void count_labels(const cv::Mat& labels, LabelCensus& census) {
  const hn::CappedTag<uint16_t, kChunk> words;
  const size_t width = labels.cols;
  const size_t last_label = census.area_px.size() - 1;
  int* area_px = census.area_px.data();
  for (int y = 0; y < labels.rows; ++y) {
    const auto* row = labels.ptr<uint16_t>(y);
    const auto* below = labels.ptr<uint16_t>(std::min(y + 1, labels.rows - 1));
    size_t run_start = 0;
    const auto end_run = [&](size_t x) {
      area_px[std::min<size_t>(row[x], last_label)] += static_cast<int>(x + 1 - run_start);
      run_start = x + 1;
    };
    auto crossings = hn::Zero(words);
    for (size_t x = 0; x < width; x += kChunk) {
      const uint16_t* chunk = row + x;
      const uint16_t* chunk_below = below + x;
      uint16_t tail[2][kChunk + 1];
      if (x + kChunk >= width) {  // pad both rows with the last label, which adds no crossing
        std::fill(std::copy(chunk, row + width, tail[0]), std::end(tail[0]), row[width - 1]);
        std::fill(std::copy(chunk_below, below + width, tail[1]), std::end(tail[1]), row[width - 1]);
        chunk = tail[0];
        chunk_below = tail[1];
      }
      for (uint64_t ends = find_run_ends(words, chunk, chunk_below, crossings); ends != 0; ends &= ends - 1)
        end_run(x + std::countr_zero(ends));
    }
    end_run(width - 1);
    HWY_ALIGN uint16_t lanes[kChunk];
    hn::Store(crossings, words, lanes);
    for (size_t i = 0; i < hn::Lanes(words); ++i) census.crossings += lanes[i];
  }
}

}  // namespace oreflow::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::features {

HWY_EXPORT(count_labels);

LabelCensus take_census(const cv::Mat& labels, int count) {
  if (labels.type() != CV_16UC1) throw std::invalid_argument("bubble labels must be 16-bit");
  LabelCensus census{std::vector<int>(count + 2)};
  HWY_DYNAMIC_DISPATCH(count_labels)(labels, census);
  if (census.area_px.back() != 0)
    throw std::invalid_argument("a bubble's label is higher than the bubble count");
  census.area_px.pop_back();
  return census;
}

}  // namespace oreflow::features
#endif
