#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace oreflow::core {

struct FrameScore {
  std::string source;
  std::optional<double> ap;  // empty where the truth has no object
  double count = 0;
  double true_count = 0;
  std::optional<double> d32_px;
  std::optional<double> true_d32_px;
};

struct SegmenterVerdict {
  std::string graph;
  std::string type;
  std::string input;
  std::string labels;  // empty for a simulator's own
  bool simulated = false;
  std::vector<FrameScore> frames;
  std::map<std::string, std::size_t> left_out;  // frames, by reason

  // Means over the frames that have true objects. An error is the size of (found - true) / true, and a bias
  // has its sign. Finding nothing counts as a size of 0.
  std::size_t scored_frames = 0;
  double ap = 0;
  double count_error = 0;
  double count_bias = 0;
  double d32_error = 0;
  double d32_bias = 0;
  double false_objects = 0;  // found in all the other frames
};

// Of graphs on the same frames, best first. The JSON is one object, whose top level is that of the best.
std::string summary_text(const std::vector<SegmenterVerdict>& verdicts);
std::string summary_json(const std::vector<SegmenterVerdict>& verdicts);

}  // namespace oreflow::core
