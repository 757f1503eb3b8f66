#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <vector>

namespace oreflow::testing {

// A test video of 96×64, made straight from YUV values and independently of the product's writer.
struct Recording {
  std::vector<int> times_ms;
  std::function<int(int frame, int x, int y)> luma;
  const char* encoder = "libx264";
  const char* options = "bf=2,b_strategy=0,g=10,sc_threshold=0,qp=10";
  std::array<int, 2> chroma{128, 128};
  int tick_ms = 1;
  int clockwise_deg = 0;
};

void record(const std::filesystem::path& path, const Recording& recording);

}  // namespace oreflow::testing
