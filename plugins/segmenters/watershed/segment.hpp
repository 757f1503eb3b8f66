#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::watershed {

struct Segmentation {
  cv::Mat labels;  // CV_16U: 0 is no bubble, and each of 1 to `count` is one 4-connected piece
  int count = 0;
};

// Finds the bubbles of an 8-bit grey picture, where `mask` is non-zero or, if it is empty, everywhere.
// Throws past 65,535 bubbles. Each calling thread keeps its working memory.
Segmentation segment(const cv::Mat& gray, const cv::Mat& mask = {});

}  // namespace oreflow::watershed
