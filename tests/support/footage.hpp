#pragma once

#include <functional>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace oreflow::testing {

using Clip = std::vector<cv::Mat>;  // of grey pictures

Clip read_clip(const std::string& uri, size_t max_frames);
// Ten frames or more from each of three plants: coarse and fine froth, a porthole, pale compressed froth.
const std::vector<Clip>& real_clips();
const Clip& porthole();
Clip each(const Clip& clip, const std::function<cv::Mat(const cv::Mat&)>& change);

// Random blobs of several sizes, for tests that need no footage.
cv::Mat blobs(cv::Size size, int seed);
cv::Mat shifted(const cv::Mat& picture, cv::Point2d shift, int border = cv::BORDER_REFLECT);
cv::Mat lit(const cv::Mat& picture, double gain);
cv::Mat noisy(const cv::Mat& picture, double sigma, cv::RNG& random);
cv::Mat as_jpeg(const cv::Mat& picture);
cv::Mat disc_mask(cv::Size size, cv::Point centre, int radius);

// Runs a check once for each instruction set that this processor has.
void for_each_instruction_set(const std::function<void()>& check);

}  // namespace oreflow::testing
