#pragma once

#include <atomic>
#include <optional>
#include <oreflow/frame.hpp>
#include <oreflow/host.hpp>

namespace oreflow::sources {

// Reads picture files of any format, told by their content.
class StillLoader {
 public:
  // `bit_depth` is how many bits of a 16-bit picture the camera fills: all, if empty.
  StillLoader(Host& host, std::optional<int> bit_depth) : host_(host), bit_depth_(bit_depth) {}

  // Upright. Thread-safe.
  Frame load(const std::string& path) const;

 private:
  cv::Mat to_8_bits(const cv::Mat& deep) const;

  Host& host_;
  std::optional<int> bit_depth_;
  mutable std::atomic_flag warned_of_depth_;
};

}  // namespace oreflow::sources
