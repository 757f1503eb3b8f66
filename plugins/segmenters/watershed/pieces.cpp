#include "watershed/pieces.hpp"

#include <algorithm>
#include <opencv2/core/mat.hpp>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "watershed/pieces.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "watershed/lanes-inl.hpp"

// Outlines are ragged, so the loops over runs avoid branches: they write, and then decide whether it counts.
HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {

using Run = RunTable::Run;

constexpr int kNoPiece = -1;

HWY_INLINE int list_runs(const std::uint16_t* row, int width, std::uint64_t* starts, Run* runs) {
  mark(kLabels, width, starts,
       [&](int x) HWY_ATTR { return hn::LoadU(kLabels, row + x) != hn::LoadU(kLabels, row + x - 1); });
  starts[0] |= 1;
  Run* run = runs;
  for_each_bit(starts, width, [&](int x) HWY_ATTR {
    *run++ = {static_cast<std::uint16_t>(x), row[x], row[x] == 0 ? 0 : kNoPiece};
  });
  *run = {static_cast<std::uint16_t>(width), 0, 0};
  return static_cast<int>(run - runs);
}

// Hands each piece down to the runs that touch it. Gives the number of pairs of pieces that meet in one run.
HWY_INLINE int inherit_pieces(RunTable& table, int y, const std::uint16_t* row, const std::uint16_t* above) {
  mark(kLabels, table.width, table.same_as_above.data(), [&](int x) HWY_ATTR {
    const auto here = hn::LoadU(kLabels, row + x);
    return hn::AndNot(here == hn::Zero(kLabels), here == hn::LoadU(kLabels, above + x));
  });
  Run* runs = table.runs.data();
  std::array<int, 2>* touching = table.touching.data();
  int pairs = 0;
  // The last runs that start before the word at hand.
  int run = table.first_runs[y] - 1;
  int run_above = table.first_runs[y - 1] - 1;
  for (int word = 0; word < words_for(table.width); ++word) {
    const std::uint64_t starts = table.starts[y & 1][word];
    const std::uint64_t starts_above = table.starts[~y & 1][word];
    // Two runs overlap from where the later one starts.
    for (std::uint64_t rest = table.same_as_above[word] & (starts | starts_above); rest != 0;
         rest &= rest - 1) {
      const std::uint64_t so_far = rest ^ (rest - 1);
      int& piece = runs[run + hwy::PopCount(starts & so_far)].piece;
      const int inherited = runs[run_above + hwy::PopCount(starts_above & so_far)].piece;
      touching[pairs] = {piece, inherited};
      pairs += static_cast<int>(piece != kNoPiece) & static_cast<int>(piece != inherited);
      piece = inherited;
    }
    run += hwy::PopCount(starts);
    run_above += hwy::PopCount(starts_above);
  }
  return pairs;
}

HWY_INLINE void count_pixels(RunTable& table, Run* runs, int count) {
  RunTable::Piece* pieces = table.pieces.data();
  int next = table.piece_count;
  for (Run* run = runs; run != runs + count; ++run) {
    const int is_new = static_cast<int>(run->piece == kNoPiece);
    const int piece = run->piece + is_new * (next - kNoPiece);
    pieces[next] = {next, 0, run->label};
    pieces[piece].pixels += run[1].start - run->start;
    run->piece = piece;
    next += is_new;
  }
  table.piece_count = next;
}

int add_runs(RunTable& table, const std::uint16_t* row, const std::uint16_t* above) {
  const int y = static_cast<int>(table.first_runs.size()) - 1;
  Run* runs = &table.runs[table.first_runs[y]];
  const int count = list_runs(row, table.width, table.starts[y & 1].data(), runs);
  const int pairs = y == 0 ? 0 : inherit_pieces(table, y, row, above);
  count_pixels(table, runs, count);
  table.first_runs.push_back(table.first_runs[y] + count + 1);
  return pairs;
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::watershed {
namespace {

HWY_EXPORT(add_runs);

constexpr int kMinPixels = 12;

template <class T>
void make_room(std::vector<T>& items, std::size_t count) {
  if (items.size() < count) items.resize(count + count / 4);
}

int root_of(std::vector<RunTable::Piece>& pieces, int piece) {
  while (pieces[piece].parent != piece) piece = pieces[piece].parent = pieces[pieces[piece].parent].parent;
  return piece;
}

}  // namespace

void PieceFilter::start(int highest_label, int width) {
  table_.width = width;
  table_.first_runs.assign(1, 0);
  make_room(table_.pieces, 1);
  table_.pieces[0] = {};
  table_.piece_count = 1;
  for (std::vector<std::uint64_t>& starts : table_.starts) starts.resize(words_for(width));
  table_.same_as_above.resize(words_for(width));
  table_.touching.resize(width);
  largest_piece_.assign(highest_label + 1, 0);
}

void PieceFilter::add_row(const std::uint16_t* row) {
  make_room(table_.runs, table_.first_runs.back() + table_.width + 1);
  make_room(table_.pieces, table_.piece_count + table_.width);
  const int pairs = HWY_DYNAMIC_DISPATCH(add_runs)(table_, row, above_);
  for (int pair = 0; pair < pairs; ++pair) {
    const int first = root_of(table_.pieces, table_.touching[pair][0]);
    const int second = root_of(table_.pieces, table_.touching[pair][1]);
    table_.pieces[std::max(first, second)].parent = std::min(first, second);
  }
  above_ = row;
}

int PieceFilter::finish(cv::Mat& labels) {
  const int count = choose_pieces();
  const std::uint16_t* new_label = new_label_.data();
  for (int y = 0; y < labels.rows; ++y) {
    auto* row = labels.ptr<std::uint16_t>(y);
    const RunTable::Run* end = &table_.runs[table_.first_runs[y + 1] - 1];
    for (const RunTable::Run* run = &table_.runs[table_.first_runs[y]]; run != end; ++run)
      if (new_label[run->piece] != run->label) [[unlikely]]
        std::fill(row + run->start, row + run[1].start, new_label[run->piece]);
  }
  return count;
}

int PieceFilter::choose_pieces() {
  std::vector<RunTable::Piece>& pieces = table_.pieces;
  // A parent comes before its children, so one pass flattens the forest.
  for (int piece = 1; piece < table_.piece_count; ++piece) {
    const int root = pieces[piece].parent = pieces[pieces[piece].parent].parent;
    pieces[root].pixels += std::exchange(pieces[piece].pixels, 0);
  }
  pieces[0].pixels = kMinPixels - 1;  // what a label's first piece must beat
  for (int piece = 1; piece < table_.piece_count; ++piece) {
    int& largest = largest_piece_[pieces[piece].label];
    largest = pieces[piece].pixels > pieces[largest].pixels ? piece : largest;
  }
  const int labels = static_cast<int>(largest_piece_.size());
  const int count = labels - static_cast<int>(std::ranges::count(largest_piece_, 0));

  // The highest labels move into the gaps, so that few pixels change.
  new_label_.assign(table_.piece_count, 0);
  int gap = 0;
  for (int label = 1; label < labels; ++label) {
    if (largest_piece_[label] == 0) continue;
    if (label > count)
      for (++gap; largest_piece_[gap] != 0;) ++gap;
    new_label_[largest_piece_[label]] = label > count ? gap : label;
  }
  for (int piece = 1; piece < table_.piece_count; ++piece)
    new_label_[piece] = new_label_[pieces[piece].parent];
  return count;
}

}  // namespace oreflow::watershed
#endif
