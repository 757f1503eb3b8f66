#pragma once

#include <cstdint>
#include <vector>

namespace cv {
class Mat;
}

namespace oreflow::watershed {

// Keeps the largest 4-connected piece of each label, unless it is a crumb, and closes the gaps in
// the numbering.
class PieceFilter {
 public:
  void start(int highest_label);
  // Rows come in order, each with a plane's margin, which this changes.
  void add_row(std::uint16_t* row, int y, int width);
  // Corrects the picture that the rows make up, and returns how many labels are left.
  int finish(cv::Mat& labels);

 private:
  struct Run {
    int y;
    int start;
    int end;
    int label;
    int previous;  // the last run before it with this label, or -1
  };

  void add_run(int y, int start, int end, int label);
  int choose_pieces();

  std::vector<Run> runs_;
  std::vector<int> parents_;
  std::vector<int> piece_pixels_;
  std::vector<std::uint64_t> edges_;
  // Per label:
  std::vector<int> latest_run_;
  std::vector<int> largest_piece_;  // its first run, or -1
  std::vector<std::uint16_t> new_label_;
};

}  // namespace oreflow::watershed
