#pragma once

#include <opencv2/core/mat.hpp>

#include "learning/measured.hpp"
#include "learning/plan.hpp"
#include "runtime/run.hpp"

namespace oreflow::core {

// Runs the untrained part of graphs over their data: once for all candidates that share it, and not at
// all where the cache has it. One thread uses it at a time, while nothing is being fitted.
class Measurer {
 public:
  // Starts a run and sees it to its end. Throws if it fails or is interrupted.
  using Drive = std::function<void(Run&)>;

  Measurer(Environment& environment, int threads, Drive drive)
      : environment_(environment), threads_(threads), drive_(std::move(drive)) {}

  std::shared_ptr<const Measured> measure(const Candidate& candidate);
  // Small copies of the source's frames with these sequence numbers. None where it gives no frames.
  std::map<std::uint64_t, cv::Mat> pictures(const Candidate& candidate,
                                            const std::set<std::uint64_t>& frames);

 private:
  std::string key_of(const Candidate& candidate, const std::set<std::string>& taps);
  Plant part_of(const Candidate& candidate, const std::vector<std::size_t>& nodes);
  Measured run(const Candidate& candidate, const std::set<std::string>& taps);

  Environment& environment_;
  int threads_;
  Drive drive_;
  std::map<std::string, std::string> contents_;  // digests, by path
  std::map<std::string, std::shared_ptr<const Measured>> measured_;
};

}  // namespace oreflow::core
