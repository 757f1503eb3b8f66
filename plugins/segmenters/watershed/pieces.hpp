#pragma once

#include <cstdint>
#include <vector>

#include "watershed/plane.hpp"

namespace cv {
class Mat;
}

namespace oreflow::watershed {

// Keeps the largest 4-connected piece of each label, unless it is a crumb, and closes the gaps in
// the numbering.
class PieceFilter {
 public:
  // `labels` is surrounded by zeros. Returns how many labels `result` holds.
  int apply(const Plane<std::uint16_t>& labels, int highest_label, cv::Mat& result);

 private:
  struct Run {
    int y;
    int start;
    int end;
    int label;
    int previous = -1;  // the last run before it with this label
  };

  void find_runs(const Plane<std::uint16_t>& labels, int highest_label);
  void add_run(Run run);
  int choose_pieces(int highest_label);

  std::vector<Run> runs_;
  std::vector<int> parents_;
  std::vector<int> piece_pixels_;
  std::vector<int> largest_piece_;  // per label: its first run, or -1
  std::vector<std::uint16_t> new_label_;
  std::vector<std::uint64_t> edges_;
  std::vector<int> latest_run_;  // per label
};

}  // namespace oreflow::watershed
