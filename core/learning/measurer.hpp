#pragma once

#include <opencv2/core/mat.hpp>

#include "graph/plant.hpp"
#include "learning/candidate.hpp"
#include "learning/measured.hpp"
#include "runtime/run.hpp"

namespace oreflow::core {

// Runs the untrained part of graphs over their data: once for all candidates that share it, and not at
// all where the cache has it. One thread uses it at a time, while nothing is being fitted.
class Measurer {
 public:
  // Starts a run and sees it to its end. Throws if it fails or is interrupted.
  using Drive = std::function<void(Run&)>;

  // In place of a run, on other machines: shows each sample with these outputs, in order. Throws as Drive
  // does.
  using Spread =
      std::function<LineReport(Graph&, const std::set<std::string>&, std::function<void(const Slot&)>)>;

  Measurer(Environment& environment, int threads, Drive drive, Spread spread = {})
      : environment_(environment), threads_(threads), drive_(std::move(drive)), spread_(std::move(spread)) {}

  // Gives the records of these outputs, as they were measured at another time.
  using Recall = std::function<Measured(const Candidate&, const std::set<std::string>&)>;
  // This one runs nothing, and has no pictures.
  Measurer(Environment& environment, Recall recall) : environment_(environment), recall_(std::move(recall)) {}

  std::shared_ptr<const Measured> measure(const Candidate& candidate);
  // Small copies of the source's frames with these sequence numbers. None where it gives no frames.
  std::map<std::uint64_t, cv::Mat> pictures(const Candidate& candidate,
                                            const std::set<std::uint64_t>& frames);

 private:
  // Some of a candidate's measuring nodes, and the outputs that are wanted of them.
  struct Part {
    const Candidate& candidate;
    std::vector<std::size_t> nodes;
    std::set<std::string> taps;
  };

  std::string key_of(const Part& part);
  Measured run(const Part& part);
  // From memory, from the cache, or else by a run.
  std::shared_ptr<const Measured> fetch(const Part& part);

  Environment& environment_;
  int threads_ = 1;
  Drive drive_;
  Spread spread_;
  Recall recall_;
  std::map<std::string, std::string> contents_;  // digests, by path
  std::map<std::string, std::shared_ptr<const Measured>> measured_;
};

// The outputs, as "node.output", through which the measuring part feeds these nodes.
std::set<std::string> measured_inputs(const Candidate& candidate, const std::vector<std::size_t>& learners);
// Throws GraphErrors, also where its source is live.
Plant recording_plant(const Document& document, Environment& environment);

}  // namespace oreflow::core
