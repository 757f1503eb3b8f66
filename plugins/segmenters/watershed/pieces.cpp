#include "watershed/pieces.hpp"

#include <opencv2/core/mat.hpp>
#include <utility>

#include "watershed/disjoint_sets.hpp"
#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr int kMinPixels = 12;

}  // namespace

void PieceFilter::start(int highest_label) {
  runs_.clear();
  parents_.clear();
  latest_run_.assign(highest_label + 1, -1);
}

int PieceFilter::finish(cv::Mat& labels) {
  const int count = choose_pieces();
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Run& run = runs_[index];
    const std::uint16_t label = parents_[index] == largest_piece_[run.label] ? new_label_[run.label] : 0;
    if (label != run.label)
      std::fill_n(labels.ptr<std::uint16_t>(run.y) + run.start, run.end - run.start, label);
  }
  return count;
}

void PieceFilter::add_row(std::uint16_t* row, int y, int width) {
  row[-1] = row[width] = 0;
  edges_.resize(words_for(width + 1));
  mark_changes(row - 1, row, width + 1, edges_.data());
  int start = 0;
  for_each_bit(edges_.data(), width + 1, [&](int end) {
    if (row[end - 1] != 0) add_run(y, start, end, row[end - 1]);
    start = end;
  });
}

// Walks back through the runs of the same label, of which a row seldom has more than one.
[[gnu::always_inline]] inline void PieceFilter::add_run(int y, int start, int end, int label) {
  const int index = static_cast<int>(runs_.size());
  const int previous = std::exchange(latest_run_[label], index);
  runs_.emplace_back() = {y, start, end, label, previous};
  int root = parents_.emplace_back(index);
  for (int other = previous; other >= 0 && runs_[other].y >= y - 1; other = runs_[other].previous) {
    const Run& earlier = runs_[other];
    if (earlier.y == y || earlier.start >= end) continue;
    if (earlier.end <= start) break;
    const int other_root = find_root(parents_, other);
    parents_[std::max(root, other_root)] = std::min(root, other_root);
    root = std::min(root, other_root);
  }
}

int PieceFilter::choose_pieces() {
  const int highest_label = static_cast<int>(latest_run_.size()) - 1;
  piece_pixels_.assign(runs_.size(), 0);
  largest_piece_.assign(highest_label + 1, -1);
  // A parent comes before its children, so one pass flattens the forest.
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    parents_[run] = parents_[parents_[run]];
    piece_pixels_[parents_[run]] += runs_[run].end - runs_[run].start;
  }
  int count = 0;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (piece_pixels_[run] < kMinPixels) continue;
    int& largest = largest_piece_[runs_[run].label];
    count += largest < 0 ? 1 : 0;
    if (largest < 0 || piece_pixels_[run] > piece_pixels_[largest]) largest = static_cast<int>(run);
  }

  // The highest labels move into the gaps, so that few pixels change.
  new_label_.assign(highest_label + 1, 0);
  int gap = 0;
  for (int label = 1; label <= highest_label; ++label) {
    if (largest_piece_[label] < 0) continue;
    if (label > count)
      for (++gap; largest_piece_[gap] >= 0;) ++gap;
    new_label_[label] = label > count ? gap : label;
  }
  return count;
}

}  // namespace oreflow::watershed
