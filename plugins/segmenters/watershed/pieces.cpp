#include "watershed/pieces.hpp"

#include <opencv2/core/mat.hpp>
#include <utility>

#include "watershed/disjoint_sets.hpp"
#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr int kMinPixels = 12;

}  // namespace

int PieceFilter::apply(const Plane<std::uint16_t>& labels, int highest_label, cv::Mat& result) {
  find_runs(labels, highest_label);
  const int count = choose_pieces(highest_label);

  result.create(labels.height(), labels.width(), CV_16U);
  for (int y = 0; y < result.rows; ++y) std::copy_n(labels[y], result.cols, result.ptr<std::uint16_t>(y));
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Run& run = runs_[index];
    const std::uint16_t label = parents_[index] == largest_piece_[run.label] ? new_label_[run.label] : 0;
    if (label != run.label)
      std::fill_n(result.ptr<std::uint16_t>(run.y) + run.start, run.end - run.start, label);
  }
  return count;
}

void PieceFilter::find_runs(const Plane<std::uint16_t>& labels, int highest_label) {
  runs_.clear();
  parents_.clear();
  latest_run_.assign(highest_label + 1, -1);
  const int width = labels.width();
  edges_.resize(words_for(width + 1));
  for (int y = 0; y < labels.height(); ++y) {
    const std::uint16_t* row = labels[y];
    mark_changes(row - 1, row, width + 1, edges_.data());
    int start = 0;
    for_each_bit(edges_.data(), width + 1, [&](int end) {
      if (row[end - 1] != 0) add_run({y, start, end, row[end - 1]});
      start = end;
    });
  }
}

// Walks back through the runs of the same label, of which a row seldom has more than one.
inline void PieceFilter::add_run(Run run) {
  const int index = static_cast<int>(runs_.size());
  run.previous = std::exchange(latest_run_[run.label], index);
  int root = index;
  parents_.push_back(index);
  for (int other = run.previous; other >= 0; other = runs_[other].previous) {
    const Run& earlier = runs_[other];
    if (earlier.y < run.y - 1) break;
    if (earlier.y == run.y || earlier.start >= run.end) continue;
    if (earlier.end <= run.start) break;
    const int other_root = find_root(parents_, other);
    parents_[std::max(root, other_root)] = std::min(root, other_root);
    root = std::min(root, other_root);
  }
  runs_.push_back(run);
}

int PieceFilter::choose_pieces(int highest_label) {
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
