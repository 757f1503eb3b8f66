#pragma once

#include <oreflow/frame.hpp>

namespace oreflow::features {

// Learns what stays in the picture while the froth moves. What has stayed from the start and reaches
// the border is the housing, and tells whether the camera has moved. Any other such patch is dirt.
// It learns in steps, one for each renewal of the froth in view, so the frame rate does not matter.
class SceneWatch {
 public:
  explicit SceneWatch(const Frame& first);

  // For a frame of the first one's size.
  void observe(const Frame& frame);

  double dirt_share() const { return dirt_share_; }
  // Whether the last frame did not show the housing in its place. Nothing is learnt from such a frame.
  bool camera_moved() const { return camera_moved_; }

 private:
  struct View {
    cv::Mat thumbnail;
    cv::Mat smooth;
    cv::Mat slopes;  // one level finer, where a smear that leaves the brightness alone shows
  };

  View view_of(const Frame& frame, const cv::Mat& smooth) const;
  cv::Mat relative_change(const cv::Mat& before, const cv::Mat& after) const;
  void learn(const View& view, const cv::Mat& edges, double renewal);
  void find_housing_and_dirt();

  int level_;
  cv::Mat region_;  // at the thumbnail's size
  View last_step_;
  int steps_ = 0;

  // By cell, of 2x2 pixels of the thumbnail.
  cv::Mat_<uint8_t> inside_;
  cv::Mat_<float> usual_change_;  // 1 for ordinary froth
  cv::Mat_<float> stillness_;     // the evidence that the cell stays
  cv::Mat_<uint8_t> dirt_;

  cv::Mat usual_edges_;  // of the thumbnail
  cv::Mat usual_squares_;
  cv::Mat landmarks_;  // a mask of the steady edges of the housing; empty where there is none
  double usual_match_ = 0;

  double dirt_share_ = 0;
  bool camera_moved_ = false;
};

}  // namespace oreflow::features
