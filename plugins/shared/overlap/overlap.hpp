// How well two label pictures agree. They are CV_16U and of one size, and 0 is no object.
#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace oreflow::overlap {

// Pixels per label, from 0 to the highest.
std::vector<int> label_areas(const cv::Mat& labels);

// The best IoU that each true object has with any label. Past a half, no label can match two.
std::vector<double> best_overlaps(const cv::Mat& labels, const cv::Mat& truth);

// TP / (TP + FP + FN) of one-to-one matches, averaged over the IoU thresholds 0.50, 0.55 … 0.95.
// It is 1 where neither picture has an object.
double average_precision(const cv::Mat& labels, const cv::Mat& truth);

}  // namespace oreflow::overlap
