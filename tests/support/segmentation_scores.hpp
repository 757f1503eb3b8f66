// Scores of a segmentation. Label pictures are CV_16U, and 0 is no bubble.
#pragma once

#include <filesystem>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace oreflow::testing {

// TP / (TP + FP + FN) of one-to-one matches, averaged over the IoU thresholds 0.50, 0.55 … 0.95.
// It is 1 where neither picture has a bubble.
double average_precision(const cv::Mat& labels, const cv::Mat& truth);

// Whether one label matches the ellipse inscribed in the box with an IoU of 0.6.
bool is_recovered(const cv::Mat& labels, const cv::Rect& box);

// The boxes of a table with the columns frame, left, top, right and bottom, by frame.
std::map<std::string, std::vector<cv::Rect>> read_bubble_boxes(const std::filesystem::path& path);

// Pixels per label, from 0 to the highest.
std::vector<int> label_areas(const cv::Mat& labels);

}  // namespace oreflow::testing
