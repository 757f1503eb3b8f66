#include "plantsim/plant.hpp"

#include <fmt/format.h>

#include <fstream>
#include <oreflow/descriptor.hpp>
#include <oreflow/waiting.hpp>

#include "imageio/jpeg.hpp"
#include "plantsim/camera.hpp"
#include "plantsim/plc.hpp"

namespace oreflow::plantsim {
namespace {

constexpr int kJpegQuality = 90;
constexpr double kLongestStepS = 1;

class TruthLog {
 public:
  TruthLog(const std::string& path, const Description& plant) : path_(path) {
    if (path.empty()) return;
    file_.open(path);
    file_ << "time_s,feed_running";
    for (const Knob& knob : plant.setpoints) file_ << ',' << knob.name;
    for (const Knob& knob : plant.disturbances) file_ << ',' << knob.name;
    for (const std::string& name : plant.truths) file_ << ',' << name;
    end_row();
  }

  void add(double time_s, const Inputs& inputs, const std::vector<double>& truths) {
    if (path_.empty()) return;
    file_ << fmt::format("{:.3f},{:d}", time_s, inputs.feed_running);
    for (const auto* values : {&inputs.setpoints, &inputs.disturbances, &truths})
      for (const double value : *values)
        file_ << ',' << (std::isfinite(value) ? fmt::format("{:g}", value) : "");
    end_row();
  }

 private:
  void end_row() {
    if (!(file_ << std::endl)) throw system_failure("cannot write " + path_);
  }

  std::string path_;
  std::ofstream file_;
};

}  // namespace

void Plant::run(const std::vector<std::string>& words, const std::stop_token& stop) {
  const Description plant = describe();
  const std::optional<Options> options = read_options(words, plant);
  if (!options) return;
  const std::unique_ptr<Process> process = make(options->start, options->seed);
  Plc plc(plant, *options);
  plc.scan(process->truths());
  Camera camera(options->camera_port);
  TruthLog log(options->log, plant);
  fmt::print("Simulated PLC: Modbus TCP on 127.0.0.1:{}\n{}Simulated camera: {}\n", plc.port(),
             plc.register_map(), camera.uri());
  std::fflush(stdout);

  const double period_s = 1 / options->fps;
  const double end_s = options->duration_s > 0 ? options->duration_s : HUGE_VAL;
  const double started_s = steady_time_s();
  double plant_s = 0;
  double clock_s = started_s;
  std::string jpeg;
  while (plant_s < end_s && pause_for(std::max(0.0, clock_s + period_s - steady_time_s()), stop)) {
    const double time_s = wall_time_s();
    const double before_s = std::exchange(clock_s, steady_time_s());
    const Inputs inputs = plc.inputs();
    const double until_s = std::min((clock_s - started_s) * options->speed, end_s);
    while (plant_s < until_s && !stop.stop_requested()) {
      const double next_s = std::min(until_s, plant_s + kLongestStepS);
      process->advance(next_s - plant_s, inputs);
      plant_s = next_s;
    }
    const std::vector<double> truths = process->truths();
    plc.scan(truths);
    log.add(plant_s, inputs, truths);
    if (!camera.is_watched()) continue;
    if (jpeg.empty() || !plc.camera_is_frozen())
      jpeg = imageio::encode_jpeg(process->picture(clock_s - before_s), kJpegQuality);
    camera.show(jpeg, time_s);
  }
}

}  // namespace oreflow::plantsim
