#pragma once

#include <oreflow/frame.hpp>

#include "engine.hpp"
#include "resample.hpp"

namespace oreflow::networks {

// `count` numbers of a model's metadata, separated by spaces. Throws where they are wrong.
std::vector<double> stated_numbers(const Metadata& metadata, const std::string& key, int count,
                                   double fallback, double min, double max);

// How a frame becomes a network's input, as the model's metadata says (see docs/networks.md).
class Preprocessing {
 public:
  static constexpr int kMaxSide = 4096;

  // Throws where the input is not a picture, or the metadata is wrong.
  Preprocessing(const Dimensions& declared, const Metadata& metadata);

  Dimensions input_dimensions() const;
  // False for a model that is silent, and so gets the defaults.
  bool is_declared() const { return is_declared_; }
  std::vector<float> input_for(const Frame& frame) const;
  // The part of a frame that the network sees.
  cv::Rect view(cv::Size frame) const;

 private:
  // The frame is resized to `size`, and the input is `window` of that.
  struct Fit {
    cv::Size size;
    cv::Rect window;
  };
  Fit fit(cv::Size frame) const;
  void read_shape(const Dimensions& declared, const Metadata& metadata);

  bool is_declared_;
  cv::Size size_;
  int channels_ = 3;
  bool channels_last_ = false;
  bool keeps_aspect_;
  double crop_share_;
  Interpolation interpolation_;
  std::vector<double> mean_;  // by channel, red first, of values from 0 to 1
  std::vector<double> deviation_;
};

}  // namespace oreflow::networks
