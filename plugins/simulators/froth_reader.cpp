#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <oreflow/frame_reader.hpp>

#include "froth_clip.hpp"
#include "frothsim/render.hpp"

namespace oreflow::simulators {
namespace {

Columns truth_columns() {
  return {{"true_bubble_count", "bubbles with 8 pixels or more in view"},
          {"true_d50_px", "median diameter, by number"},
          {"true_d32_px", "Sauter mean diameter"},
          {"true_shift_x_px", "mean movement to the right since the previous frame"},
          {"true_shift_y_px", "mean movement down since the previous frame"},
          {"true_bursts", "bubbles that burst in view since the previous frame"},
          {"true_merges", "pairs that coalesced in view since the previous frame"},
          {"state", "the working state that is simulated", ColumnKind::text},
          {"ash", "simulated assay of the clip, per cent"}};
}

/// What is known of a frame before it is rendered.
struct Moment {
  frothsim::Scene scene;
  bool starts_clip;
  std::string state;
  double ash_percent;
};

Shot shoot(const Moment& moment, bool with_true_bubbles) {
  const frothsim::Scene& scene = moment.scene;
  const frothsim::Rendering seen = frothsim::render(scene, with_true_bubbles);
  const auto since_previous = [&](double value) { return moment.starts_clip ? Cell() : Cell(value); };
  Shot shot{Frame(seen.picture), Record(), std::nullopt};
  std::size_t column = 0;
  for (const Cell& cell :
       {Cell(seen.bubble_count), Cell(seen.d50_px), Cell(seen.d32_px), since_previous(scene.shift_px.x),
        since_previous(scene.shift_px.y), since_previous(scene.bursts), since_previous(scene.merges),
        moment.state.empty() ? Cell() : Cell(moment.state), Cell(moment.ash_percent)}) {
    shot.truth->set(column++, cell);
  }
  if (with_true_bubbles) shot.true_bubbles = Bubbles{shot.frame, seen.labels, seen.bubble_count};
  return shot;
}

class FrothReader : public FrameReader {
 public:
  Description configure(const std::string& uri, Host& /*host*/) override {
    options_ = parse_froth_uri(uri);
    return {options_.live, truth_columns()};
  }

  SourceInfo open() override {
    opened_ = std::chrono::steady_clock::now();
    if (options_.live) epoch_s_ = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    if (!options_.frames) return {};
    return {.total = static_cast<std::uint64_t>(*options_.frames) * options_.clips};
  }

  std::optional<Capture<MakeShot>> read(const std::stop_token& stop) override {
    const std::int64_t clip = options_.frames ? count_ / *options_.frames : 0;
    const std::int64_t frame = count_ - clip * options_.frames.value_or(0);
    const double time_s = static_cast<double>(count_) / options_.fps;
    if (clip == options_.clips) return std::nullopt;
    if (options_.live) wait_until(time_s, stop);
    if (stop.stop_requested()) return std::nullopt;
    ++count_;

    if (frame == 0) {
      clip_ = make_froth_clip(options_, static_cast<int>(clip));
    } else {
      clip_->model.step();
    }
    const std::string name =
        fmt::format("{}{}clip{:02}/{:04}", clip_->state, clip_->state.empty() ? "" : "/", clip, frame);
    return Capture<MakeShot>{
        {.time_s = epoch_s_ + time_s,
         .wall_clock = options_.live,
         .source = name,
         .file_stem = name,
         .origin = Origin::simulated,
         .starts_clip = frame == 0},
        [moment = Moment{clip_->model.scene(), frame == 0, clip_->state, clip_->ash_percent}](
            bool with_true_bubbles) { return shoot(moment, with_true_bubbles); }};
  }

 private:
  using Seconds = std::chrono::duration<double>;

  void wait_until(double time_s, const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, opened_ + Seconds(time_s), [] { return false; });
  }

  FrothOptions options_;
  std::optional<FrothClip> clip_;
  std::int64_t count_ = 0;
  std::chrono::steady_clock::time_point opened_;
  double epoch_s_ = 0;
};

}  // namespace

OREFLOW_SERVICE(FrothReader, "frames.sim:froth", "Simulated froth, with its truth");

}  // namespace oreflow::simulators
