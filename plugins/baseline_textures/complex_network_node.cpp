#include <deque>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "halved_mask.hpp"
#include "pixel_graph.hpp"

namespace oreflow::textures {
namespace {

struct ComplexNetwork : Node {
  static constexpr std::size_t kMaxThresholds = 32;

  Param<int> frames{this, "frames", 3, {2, 1000}, "length of the sequence"};
  Param<int> radius{this, "radius", 2, {1, kMaxRadius}, "reach of a link, in pixels and frames alike"};
  Param<std::vector<int>> thresholds{this,
                                     "thresholds",
                                     {1, 2, 4, 8, 16, 32},
                                     {0, 255},
                                     "the largest differences in grey level that make a link"};
  Param<int> halvings{this, "halvings", 1, {0, Frame::kMaxLevel}, "how often the picture is halved first"};

  Column texture{this, "pixel_degrees",
                 "for links within a frame, then between frames; by threshold: mean degree, and energy and "
                 "entropy of the degrees",
                 ColumnKind::vector};

  void prepare(Setup& setup) override {
    if (thresholds->empty() || thresholds->size() > kMaxThresholds) thresholds.reject("give 1 to 32 of them");
    setup.lookback_samples = *frames - 1;
  }

  void reset() override {
    before_.reset();
    steps_.clear();
  }

  std::optional<Record> operator()(const Frame& frame, Context& context) {
    if (context.after_error || (before_ && before_->size() != frame.size())) reset();
    const std::optional<Frame> before = std::exchange(before_, frame);
    if (!before) return std::nullopt;
    const auto measures = measure(frame, *before);
    if (!measures) {
      steps_.clear();
      return Record{};
    }
    steps_.push_back(*measures);
    if (std::ssize(steps_) >= *frames) steps_.pop_front();
    if (std::ssize(steps_) < *frames - 1) return std::nullopt;

    std::vector<double> mean(measures->size());
    for (const std::vector<double>& step : steps_)
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += step[i] / (*frames - 1);
    return Record{{texture, mean}};
  }

 private:
  std::optional<std::vector<double>> measure(const Frame& frame, const Frame& before) const {
    if (std::min(frame.size().width, frame.size().height) >> *halvings == 0) return std::nullopt;
    return degree_measures(frame.gray_level(*halvings), before.gray_level(*halvings),
                           halved_mask(frame.mask(), *halvings), *radius, *thresholds);
  }

  std::optional<Frame> before_;
  std::deque<std::vector<double>> steps_;  // one for each pair of frames
};

OREFLOW_NODE(
    ComplexNetwork, "features.complex_network",
    "Dynamic texture of a few frames, from the graph that links similar pixels; skips until it has them");

}  // namespace
}  // namespace oreflow::textures
