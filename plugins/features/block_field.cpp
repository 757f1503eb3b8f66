#include "block_field.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::features {
namespace {

constexpr int kBlocks = 36;
constexpr int kMinMatches = 3;
constexpr int kSearchRadius = 5;       // 20 px of an 800x600 frame
constexpr double kDistinctCost = 0.7;  // a match costs less than this share of the shifts around it
constexpr double kStillPx = 0.25;
constexpr float kRefinableCorrelation = 0.8F;
constexpr float kCreepCorrelation = 0.9F;

// The mean of the shifts within three median distances of the median shift.
cv::Point2f robust_mean(const std::vector<cv::Point2f>& shifts) {
  std::vector<float> values(shifts.size());
  const auto median_of = [&](auto value) {
    std::ranges::transform(shifts, values.begin(), value);
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
  };
  const cv::Point2f centre(median_of(&cv::Point2f::x), median_of(&cv::Point2f::y));
  const auto distance = [&](cv::Point2f shift) { return std::hypot(shift.x - centre.x, shift.y - centre.y); };
  const float limit = 3 * median_of(distance);
  cv::Point2f sum;
  float count = 0;
  for (const cv::Point2f& shift : shifts) {
    if (distance(shift) > limit) continue;
    sum += shift;
    ++count;
  }
  return sum / count;
}

}  // namespace

BlockField::BlockField(const MotionFrame& before, const MotionFrame& after, cv::Point coarse_shift)
    : before_(before), after_(after), level_(before.block_level), patch_level_(std::max(level_ - 1, 0)) {
  const cv::Point proposal = coarse_shift * (1 << (before.coarse_level - level_));
  lay_grid(proposal);
  for (Block& block : blocks_) match(block, proposal);
  follow_neighbours(proposal);
}

double BlockField::share(State state) const {
  const auto count = std::ranges::count(blocks_, state, &Block::state);
  return count < kMinMatches ? 0 : static_cast<double>(count) / static_cast<double>(blocks_.size());
}

Motion BlockField::motion(State state) const {
  std::vector<cv::Point2f> shifts;
  for (const Block& block : blocks_)
    if (block.state == state) shifts.push_back(block.shift_px);
  const cv::Point2f shift = robust_mean(shifts);

  double likeness = 0;
  int counted = 0;
  for (const Block& block : blocks_) {
    if (state == State::moving && block.state == State::still) continue;  // not froth
    const float correlation =
        block.correlation ? *block.correlation : align(block, patch_level_, shift, 1).correlation;
    likeness += std::clamp(correlation, 0.0F, 1.0F);
    ++counted;
  }
  return {shift, likeness / counted};
}

cv::Rect BlockField::corners() const {
  return {0, 0, before_.detail.cols - kBlockSide + 1, before_.detail.rows - kBlockSide + 1};
}

bool BlockField::in_region(cv::Point corner) const {
  const int down = before_.coarse_level - level_;
  const auto inside = [&](int x, int y) {
    return before_.mask.at<uint8_t>((corner.y + y) >> down, (corner.x + x) >> down) != 0;
  };
  constexpr int kNear = kBlockSide / 4;
  constexpr int kFar = kBlockSide - kNear;
  return inside(kNear, kNear) && inside(kFar, kNear) && inside(kNear, kFar) && inside(kFar, kFar);
}

// Spreads the blocks evenly over the part of the region that both frames show.
void BlockField::lay_grid(cv::Point proposal) {
  constexpr int kMargin = 2;
  const cv::Rect shared = corners() & (corners() - proposal);
  const cv::Size room = shared.size() - cv::Size(2 * kMargin, 2 * kMargin);
  if (room.empty()) return;
  const double filled = before_.frame.area() / before_.frame.size().area();
  pitch_ = std::max(std::sqrt(room.area() * filled / kBlocks), kBlockSide / 2.0);
  const int columns = std::max(cvRound(room.width / pitch_), 1);
  const int rows = std::max(cvRound(room.height / pitch_), 1);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const cv::Point corner(shared.x + kMargin + room.width * (2 * column + 1) / (2 * columns),
                             shared.y + kMargin + room.height * (2 * row + 1) / (2 * rows));
      if (in_region(corner) && in_region(corner + proposal)) blocks_.push_back({.corner = corner});
    }
  }
}

// A best match on the edge of the search is no minimum, so the search moves there, once.
std::optional<BlockSearch> BlockField::search(const Block& block, cv::Point around) const {
  constexpr int kSide = 2 * kSearchRadius + 1;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const cv::Rect window = cv::Rect(around.x - kSearchRadius, around.y - kSearchRadius, kSide, kSide) &
                            (corners() - block.corner);
    if (window.empty()) break;
    const BlockSearch found = search_block(before_.detail, after_.detail, block.corner, window);
    const cv::Point off = found.shift - around;
    if (std::max(std::abs(off.x), std::abs(off.y)) < kSearchRadius) return found;
    around = found.shift;
  }
  return std::nullopt;
}

PatchAlignment BlockField::align(const Block& block, int level, cv::Point2f shift_px, int max_steps) const {
  const cv::Point centre = (block.corner + cv::Point(kBlockSide, kBlockSide) / 2) * (1 << (level_ - level));
  const auto scale = static_cast<float>(1 << level);
  const float tolerance = level == 0 ? 0.05F : 0.2F;
  PatchAlignment result = align_patch(before_.frame.gray_level(level), after_.frame.gray_level(level), centre,
                                      shift_px / scale, tolerance, max_steps);
  result.shift *= scale;
  return result;
}

void BlockField::match(Block& block, cv::Point proposal) const {
  constexpr int kMaxSteps = 5;
  const std::optional<BlockSearch> found = search(block, proposal);
  if (!found) return;
  // A housing or a smudge matches best where it was, whatever the froth does.
  const int cost_in_place = search_block(before_.detail, after_.detail, block.corner, {0, 0, 1, 1}).cost;
  if (std::min(found->cost, cost_in_place) >= kDistinctCost * found->mean_cost) return;
  if (cost_in_place <= found->cost && proposal != cv::Point()) {
    block.state = State::still;
    return;
  }

  block.shift_px = found->shift * (1 << level_);
  for (int level = patch_level_; level >= 0; --level) {
    const PatchAlignment refined = align(block, level, block.shift_px, kMaxSteps);
    if (level == patch_level_) block.correlation = refined.correlation;
    if (!refined.converged) break;
    block.shift_px = refined.shift;
    if (refined.correlation < kRefinableCorrelation) break;  // too deformed for finer detail to match
  }
  // Froth that barely moves stays alike. A block that does not is held by an edge of the housing.
  const bool held = found->shift == cv::Point() && block.correlation < kCreepCorrelation;
  block.state = held || cv::norm(block.shift_px) < kStillPx ? State::still : State::moving;
}

// Where froth swirls or spreads, a lost block moved more like its neighbour than like the whole.
void BlockField::follow_neighbours(cv::Point proposal) {
  std::vector<const Block*> found;
  for (const Block& block : blocks_)
    if (block.state == State::moving) found.push_back(&block);
  for (size_t i = 0; i < found.size(); ++i) {
    const cv::Point hint = found[i]->shift_px / (1 << level_);
    if (2 * cv::norm(hint - proposal) < kSearchRadius) continue;
    for (Block& block : blocks_) {
      const bool adjacent = cv::norm(block.corner - found[i]->corner) < 1.3 * pitch_;
      if (block.state != State::lost || block.retried || !adjacent) continue;
      block.retried = true;
      match(block, hint);
      if (block.state == State::moving) found.push_back(&block);
    }
  }
}

}  // namespace oreflow::features
