// A flotation cell for trying control on. Its numbers are plausible, and fitted to no plant.
#include <algorithm>
#include <cmath>

#include "frothsim/model.hpp"
#include "frothsim/render.hpp"
#include "frothsim/states.hpp"
#include "plantsim/plant.hpp"

namespace oreflow::froth_plant {
namespace {

enum Setpoint : std::uint8_t { kAir, kCollector, kFrother };
enum Disturbance : std::uint8_t { kMobility, kCollectorNeed, kFrotherNeed };

const cv::Size kPictureSize{480, 360};
constexpr double kFps = 5;
constexpr double kAirToOverflow = 2;  // m³/min
constexpr double kPxPerSecondPerAir = 12;
constexpr double kSpeedLagS = 20;
constexpr double kReagentLagS = 60;
constexpr double kDoseTolerance = 0.2;  // of the need, within which the froth looks normal

const frothsim::State& reagent_state(std::string_view name) {
  return *std::ranges::find_if(frothsim::states(), [&](const frothsim::State& state) {
    return state.family == "reagent" && state.name == name;
  });
}

class Cell : public plantsim::Process {
 public:
  Cell(const plantsim::Inputs& start, std::uint64_t seed) : seed_(seed) { settle(HUGE_VAL, start); }

  void advance(double step_s, const plantsim::Inputs& inputs) override { settle(step_s, inputs); }

  std::vector<double> truths() const override { return {speed_px_s_, collector_ratio_, frother_ratio_}; }

  cv::Mat picture(double since_last_s) override {
    const frothsim::State& now = state();
    if (std::exchange(shown_, &now) != &now) {
      frothsim::Look look;
      frothsim::tint(look, now);
      model_.emplace(kPictureSize, kFps, now.froth, look, seed_++);
    }
    model_->set_speed_px(static_cast<float>(speed_px_s_ * since_last_s));
    model_->step();
    frothsim::Scene scene = model_->scene();
    // The blur depends on the exposure, not on the time between frames.
    scene.froth.speed_px = std::min(scene.froth.speed_px, now.froth.speed_px);
    return frothsim::render(scene, false).picture;
  }

 private:
  void settle(double step_s, const plantsim::Inputs& inputs) {
    const auto lag = [&](double& value, double goal, double lag_s) {
      value = std::lerp(goal, value, std::exp(-step_s / lag_s));
    };
    const std::vector<double>& set = inputs.setpoints;
    const std::vector<double>& feed = inputs.disturbances;
    lag(collector_ratio_, set[kCollector] / feed[kCollectorNeed], kReagentLagS);
    lag(frother_ratio_, set[kFrother] / feed[kFrotherNeed], kReagentLagS);
    const double overflow = inputs.feed_running ? std::max(0.0, set[kAir] - kAirToOverflow) : 0;
    const double fluidity = state().froth.speed_px / reagent_state("normal").froth.speed_px;
    lag(speed_px_s_, kPxPerSecondPerAir * overflow * fluidity * feed[kMobility], kSpeedLagS);
  }

  // The reagent that is further from the ore's need decides.
  const frothsim::State& state() const {
    const double collector = collector_ratio_ - 1;
    const double frother = frother_ratio_ - 1;
    if (std::max(std::abs(collector), std::abs(frother)) <= kDoseTolerance) return reagent_state("normal");
    if (std::abs(collector) > std::abs(frother))
      return reagent_state(collector > 0 ? "excess-collector" : "low-collector");
    return reagent_state(frother > 0 ? "excess-frother" : "low-frother");
  }

  std::uint64_t seed_;
  double speed_px_s_ = 0;
  double collector_ratio_ = 1;
  double frother_ratio_ = 1;
  const frothsim::State* shown_ = nullptr;
  std::optional<frothsim::Model> model_;
};

class FrothPlant : public plantsim::Plant {
  plantsim::Description describe() const override {
    return {.setpoints = {{"air", "air flow, m³/min", 5, 0, 12},
                          {"collector", "collector dose, g/t", 100, 0, 400},
                          {"frother", "frother dose, g/t", 25, 0, 100}},
            .disturbances = {{"mobility", "factor on the froth's speed", 1, 0, 3},
                             {"collector_need", "the dose that the ore needs, g/t", 100, 10, 400},
                             {"frother_need", "likewise", 25, 2, 100}},
            .truths = {"true_speed_px_s", "collector_over_need", "frother_over_need"},
            .fps = kFps};
  }

  std::unique_ptr<plantsim::Process> make(const plantsim::Inputs& start, std::uint64_t seed) const override {
    return std::make_unique<Cell>(start, seed);
  }
};

OREFLOW_SERVICE(FrothPlant, "simulate.froth",
                "A flotation cell: speed follows the air, and the look follows the doses");

}  // namespace
}  // namespace oreflow::froth_plant
