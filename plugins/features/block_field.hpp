#pragma once

#include <vector>

#include "block_match.hpp"
#include "motion.hpp"

namespace oreflow::features {

// A grid of blocks, each followed from one frame to the next on its own, since froth deforms.
class BlockField {
 public:
  enum class State : std::uint8_t { lost, still, moving };

  // Searches around a shift that is given in pixels of the coarse level.
  BlockField(const MotionFrame& before, const MotionFrame& after, cv::Point coarse_shift);

  // The share of the blocks in a state; 0 where they are too few to mean anything.
  double share(State state) const;
  // The movement of the blocks in a state whose share is not 0.
  Motion motion(State state) const;

 private:
  struct Block {
    cv::Point corner;  // at the block level
    cv::Point2f shift_px;
    State state = State::lost;
    std::optional<float> correlation;
    bool retried = false;
  };

  cv::Rect corners() const;
  bool in_region(cv::Point corner) const;
  void lay_grid(cv::Point proposal);
  std::optional<BlockSearch> search(const Block& block, cv::Point around) const;
  PatchAlignment align(const Block& block, int level, cv::Point2f shift_px, int max_steps) const;
  void match(Block& block, cv::Point proposal) const;
  void follow_neighbours(cv::Point proposal);

  const MotionFrame& before_;
  const MotionFrame& after_;
  int level_;        // of the search
  int patch_level_;  // of the first refinement, where a patch covers as much froth as a block
  double pitch_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace oreflow::features
