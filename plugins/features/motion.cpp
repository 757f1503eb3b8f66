// The correlation of two thumbnails proposes shifts, and a field of blocks tests and refines each.
#include "motion.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "block_field.hpp"
#include "box_mean.hpp"
#include "thumbnail.hpp"

namespace oreflow::features {
namespace {

constexpr int kMinSidePx = 64;
constexpr int kProposals = 3;
constexpr double kCredibleShare = 0.25;  // of the blocks
constexpr double kClearShare = 0.5;      // enough to try no further proposal
constexpr double kSureSigmas = 7;        // chance peaks stay below 5

// Local contrast about 128. It saturates softly, so that highlights do not outvote the rest of the froth.
cv::Mat band_pass(const cv::Mat& gray, double brightness, int side) {
  cv::Mat detail = box_mean(gray, side);
  cv::addWeighted(gray, 1, detail, -1, 128, detail);
  const auto knee = static_cast<float>(0.08 * brightness + 0.1);
  cv::Mat_<uint8_t> curve(1, 256);
  for (int i = 0; i < 256; ++i) {
    const auto contrast = static_cast<float>(i - 128);
    curve(i) = cv::saturate_cast<uint8_t>(128 + 127 * contrast / (std::abs(contrast) + knee));
  }
  cv::LUT(detail, curve, detail);
  return detail;
}

cv::Mat spectrum_of(const cv::Mat& detail, const cv::Mat& mask) {
  cv::Mat padded = cv::Mat::zeros(cv::getOptimalDFTSize(detail.rows),
                                  2 * cv::getOptimalDFTSize((detail.cols + 1) / 2), CV_32F);
  cv::Mat picture = padded(cv::Rect({}, detail.size()));
  detail.convertTo(picture, CV_32F, 1, -cv::mean(detail, mask)[0]);
  picture.setTo(0, ~mask);
  cv::dft(padded, padded);
  return padded;
}

// The circular cross-correlation of two thumbnails, as a source of likely shifts.
class Proposals {
 public:
  struct Peak {
    cv::Point shift;
    double sigmas;  // its height over the correlation's noise
  };

  Proposals(const cv::Mat& spectrum_before, const cv::Mat& spectrum_after) {
    cv::mulSpectrums(spectrum_after, spectrum_before, score_, 0, true);
    cv::idft(score_, score_, cv::DFT_REAL_OUTPUT);
    noise_ = cv::norm(score_) / std::sqrt(static_cast<double>(score_.total())) + 1;
    // Far shifts leave little overlap, and their peaks are mostly chance.
    const auto overlap = [](int index, int size) {
      return 1 - static_cast<float>(std::abs(unwrap(index, size))) / static_cast<float>(size);
    };
    std::vector<float> across(score_.cols);
    for (int x = 0; x < score_.cols; ++x) across[x] = overlap(x, score_.cols);
    for (int y = 0; y < score_.rows; ++y) {
      const float down = overlap(y, score_.rows);
      std::transform(across.begin(), across.end(), score_[y], score_[y],
                     [&](float weight, float score) { return score * weight * down; });
    }
  }

  // The highest peak not yet given.
  Peak next() {
    cv::Point peak;
    double height = 0;
    cv::minMaxLoc(score_, nullptr, &height, nullptr, &peak);
    for (int dy = -2; dy <= 2; ++dy) {
      for (int dx = -2; dx <= 2; ++dx) {
        score_((peak.y + dy + score_.rows) % score_.rows, (peak.x + dx + score_.cols) % score_.cols) = 0;
      }
    }
    return {{unwrap(peak.x, score_.cols), unwrap(peak.y, score_.rows)}, height / noise_};
  }

 private:
  static int unwrap(int index, int size) { return 2 * index > size ? index - size : index; }

  cv::Mat_<float> score_;
  double noise_;
};

}  // namespace

MotionFrame::MotionFrame(const Frame& source)
    : frame(source),
      coarse_level(thumbnail_level(source.size(), source.size())),
      block_level(std::max(coarse_level - 1, 0)) {
  if (std::min(frame.size().width, frame.size().height) < kMinSidePx) return;
  mask = mask_at_level(frame, coarse_level);
  const cv::Mat& coarse = frame.gray_level(coarse_level);
  const double brightness = cv::mean(coarse, mask)[0];
  spectrum = spectrum_of(band_pass(coarse, brightness, 7), mask);
  detail = band_pass(frame.gray_level(block_level), brightness, 5);
}

std::optional<Motion> measure_motion(const MotionFrame& before, const MotionFrame& after) {
  if (before.detail.empty() || before.frame.size() != after.frame.size()) return std::nullopt;
  using State = BlockField::State;
  Proposals proposals(before.spectrum, after.spectrum);
  std::optional<Motion> moving;
  std::optional<Motion> still;
  double best_share = 0;
  for (int i = 0; i < kProposals; ++i) {
    const Proposals::Peak peak = proposals.next();
    const BlockField field(before, after, peak.shift);
    const double moving_share = field.share(State::moving);
    const double still_share = field.share(State::still);
    // Fine froth that churns keeps few blocks alike; a few do when the thumbnails leave no doubt.
    const bool credible = moving_share >= kCredibleShare || (peak.sigmas >= kSureSigmas && still_share == 0);
    if (credible && moving_share > best_share) {
      best_share = moving_share;
      moving = field.motion(State::moving);
    }
    if (!still && still_share >= kClearShare) still = field.motion(State::still);
    if (moving && moving_share >= kClearShare * (1 - still_share)) break;
    if (still_share > 1 - kCredibleShare) break;
  }
  return moving ? moving : still;
}

}  // namespace oreflow::features
