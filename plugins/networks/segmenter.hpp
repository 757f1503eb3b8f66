#pragma once

#include <array>
#include <oreflow/bubbles.hpp>

#include "bubble_fields.hpp"
#include "engine.hpp"

namespace oreflow::networks {

// An ONNX model that finds bubbles (see docs/neural-segmentation.md).
class Segmenter {
 public:
  static constexpr int kMaxViews = 4;

  // Throws, with the cause, unless the model is a segmenter and runs.
  explicit Segmenter(const std::string& path);

  // Averages what the network makes of the frame and of enlarged and mirrored copies: `views` in all, and by
  // default as many as cost about one view of 800×600. Thread-safe. Pixels outside the region have no effect.
  Bubbles segment(const Frame& frame, std::optional<int> views = {}) const;

  const std::string& digest() const { return digest_; }

 private:
  // The logits of froth and dome, and the direction right and down, each with 0 at 128.
  using Prediction = std::array<cv::Mat1b, 4>;

  void read_settings(const Dimensions& declared, const Metadata& metadata);
  // Gives `read` the network's 16 planes, one above the other.
  void run(const cv::Mat1f& input, const std::function<void(const cv::Mat1f&)>& read) const;
  Prediction predict(const cv::Mat1f& picture) const;
  Prediction mean_prediction(const cv::Mat1f& picture, int views) const;
  BubbleFields fields_of(const cv::Mat1b& gray, const cv::Mat1b& mask, int views) const;

  std::string digest_;
  int size_multiple_ = 0;
  double contrast_floor_ = 0;
  double least_froth_logit_ = 0;
  Decoding decoding_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace oreflow::networks
