#include "plantsim/plant.hpp"

#include "options.hpp"
#include "tablesim/render.hpp"
#include "tablesim/table.hpp"

namespace oreflow::table_simulator {
namespace {

using tablesim::kDrives;

enum Disturbance : std::uint8_t { kFeed, kChange, kLight };

tablesim::Condition condition_of(const plantsim::Inputs& inputs, double time_s) {
  tablesim::Condition condition = tablesim::published_start(cvRound(inputs.disturbances[kFeed]));
  const double change_s = inputs.disturbances[kChange];
  if (change_s > 0 && time_s >= change_s) condition.feed = tablesim::changed(condition.feed);
  for (std::size_t i = 0; i < kDrives.size(); ++i)
    condition.settings.*kDrives[i].member = inputs.setpoints[i];
  return condition;
}

class TableProcess : public plantsim::Process {
 public:
  TableProcess(const plantsim::Inputs& start, std::uint64_t seed)
      : random_(seed),
        inputs_(start),
        table_(condition_of(start, 0), random_.bits()),
        stage_({}, tablesim::random_lighting(random_), kDefaultWidth),
        lamp_(stage_.lighting.lamp) {}

  void advance(double step_s, const plantsim::Inputs& inputs) override {
    const tablesim::Condition condition = condition_of(inputs, time_s_);
    if (inputs.setpoints != inputs_.setpoints) table_.command(condition.settings);
    table_.change_feed(condition.feed);
    inputs_ = inputs;
    table_.advance_to(time_s_ += step_s);
  }

  std::vector<double> truths() const override {
    return {inputs_.feed_running ? table_.moment().efficiency_pct : 0};
  }

  cv::Mat picture(double /*since_last_s*/) override {
    stage_.lighting.lamp = lamp_ * inputs_.disturbances[kLight];
    const auto shape = inputs_.feed_running ? std::optional(table_.moment().shape) : std::nullopt;
    return tablesim::render(stage_, shape, random_.bits()).picture;
  }

 private:
  tablesim::Random random_;
  plantsim::Inputs inputs_;
  tablesim::Table table_;
  tablesim::Stage stage_;
  cv::Vec3f lamp_;
  double time_s_ = 0;
};

class TablePlant : public plantsim::Plant {
  plantsim::Description describe() const override {
    plantsim::Description description{
        .disturbances = {{"feed", "the feed of this row of the paper's table 4", 1, 1, tablesim::kStarts},
                         {"change", "another ore comes from this second on; 0 is never", 0, 0, 1e9},
                         {"light", "times the usual", 1, 0, 10}},
        .truths = {"true_efficiency_pct"}};
    const tablesim::Settings start = tablesim::published_start(1).settings;
    for (const tablesim::Drive& drive : kDrives)
      description.setpoints.push_back({drive.name, drive.column, start.*drive.member, drive.min, drive.max});
    return description;
  }

  std::unique_ptr<plantsim::Process> make(const plantsim::Inputs& start, std::uint64_t seed) const override {
    return std::make_unique<TableProcess>(start, seed);
  }
};

}  // namespace

OREFLOW_SERVICE(TablePlant, "simulate.table", "A shaking table, with a PLC and a camera");

}  // namespace oreflow::table_simulator
