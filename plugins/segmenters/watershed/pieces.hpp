#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cv {
class Mat;
}

namespace oreflow::watershed {

// The runs of one label that make up a picture's rows, and the pieces that they belong to.
struct RunTable {
  struct Run {
    std::uint16_t start;
    std::uint16_t label;
    int piece;
  };
  struct Piece {
    int parent;  // itself, or an earlier piece that it turned out to touch
    int pixels;
    int label;
  };

  int width = 0;
  // Both have room to spare. Piece 0 is all that has no label.
  std::vector<Run> runs;
  std::vector<Piece> pieces;
  int piece_count = 0;
  std::vector<int> first_runs;  // of each row, and of the next to come. A run at `width` closes each row.
  std::array<std::vector<std::uint64_t>, 2> starts;  // of the last two rows' runs
  std::vector<std::uint64_t> same_as_above;
  std::vector<std::array<int, 2>> touching;
};

// Keeps the largest 4-connected piece of each label, unless it is a crumb, and closes the gaps in
// the numbering.
class PieceFilter {
 public:
  void start(int highest_label, int width);
  // Rows come in order, each with a plane's margin, and must last until the call after the next.
  void add_row(const std::uint16_t* row);
  // Corrects the picture that the rows make up, and returns how many labels are left.
  int finish(cv::Mat& labels);

 private:
  int choose_pieces();

  RunTable table_;
  const std::uint16_t* above_ = nullptr;
  std::vector<int> largest_piece_;        // per label, or 0
  std::vector<std::uint16_t> new_label_;  // per piece
};

}  // namespace oreflow::watershed
