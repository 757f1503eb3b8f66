#include "frothsim/textures.hpp"

#include <initializer_list>
#include <opencv2/imgproc.hpp>

#include "frothsim/random.hpp"

namespace oreflow::frothsim {
namespace {

struct Octave {
  double sigma_px;
  double weight;
};

cv::Mat1f standardised(const cv::Mat1f& noise) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(noise, mean, deviation);
  cv::Mat1f result;
  noise.convertTo(result, CV_32F, 1 / deviation[0], -mean[0] / deviation[0]);
  return result;
}

cv::Mat1f make_tile(std::uint64_t seed, std::initializer_list<Octave> octaves) {
  constexpr int kTile = Textures::kTile;
  Random random(seed);
  cv::Mat1f sum(kTile, kTile, 0.F);
  for (const Octave& octave : octaves) {
    cv::Mat1f noise(kTile, kTile);
    for (float& value : noise) value = random.normal();
    const int pad = cvCeil(4 * octave.sigma_px);
    cv::Mat1f wrapped;
    cv::copyMakeBorder(noise, wrapped, pad, pad, pad, pad, cv::BORDER_WRAP);
    cv::GaussianBlur(wrapped, wrapped, {2 * pad + 1, 2 * pad + 1}, octave.sigma_px);
    cv::scaleAdd(standardised(wrapped({pad, pad, kTile, kTile})), octave.weight, sum, sum);
  }
  cv::Mat1f tile;
  cv::copyMakeBorder(standardised(sum), tile, 0, 1, 0, kRowSlack + 1, cv::BORDER_WRAP);
  return tile;
}

}  // namespace

const Textures& textures() {
  static const Textures kTextures{make_tile(1, {{0.1, 1}}), make_tile(2, {{0.8, 1}, {1.8, 0.7}}),
                                  make_tile(3, {{1, 0.3}, {2.2, 0.55}, {4.5, 0.8}, {10, 0.9}}),
                                  make_tile(4, {{3, 0.3}, {7, 0.6}, {16, 1}}),
                                  make_tile(5, {{1.6, 1}, {4, 0.7}, {12, 0.7}})};
  return kTextures;
}

}  // namespace oreflow::frothsim
