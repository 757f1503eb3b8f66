#include <cmath>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

namespace oreflow::filters {
namespace {

struct Sampling : Node {
  Param<int> every{this, "every", 1, {1, 1e6}, "keep one frame in this many"};
  Param<std::optional<double>> fps{
      this, "fps", std::nullopt, {1e-6, 1e4}, "keep at most this many frames a second"};
  Choice untimed{this, "untimed", {"refuse", "keep"}, "what fps does with frames that have no time"};

  void prepare(Setup& /*setup*/) override {
    if (*every > 1 && *fps) fps.reject("give either every or fps, not both");
  }

  void reset() override {
    seen_ = 0;
    slot_ = -1;
  }

  std::optional<Frame> operator()(const Frame& frame, Context& context) {
    const long position = seen_++;
    const bool keep = *fps ? starts_slot(context.sample, position) : position % *every == 0;
    return keep ? std::optional(frame) : std::nullopt;
  }

 private:
  // Slots lie on a grid from the clip's start, so that the mean rate is exact.
  bool starts_slot(const Sample& sample, long position) {
    if (!sample.time_s && *untimed == "keep") return true;
    if (!sample.time_s) throw std::runtime_error("sampling by fps needs times: give the source an fps");
    if (position == 0) start_s_ = *sample.time_s;
    constexpr double kRoundingS = 1e-3;  // containers round their times to milliseconds
    const double slot = std::floor((*sample.time_s - start_s_ + kRoundingS) * **fps);
    return std::exchange(slot_, slot) != slot;
  }

  long seen_ = 0;
  double start_s_ = 0;
  double slot_ = -1;
};

OREFLOW_NODE(Sampling, "filter.sample", "Keeps every nth frame, or a rate, and skips the rest");

}  // namespace
}  // namespace oreflow::filters
