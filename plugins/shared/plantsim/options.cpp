#include "plantsim/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <oreflow/errors.hpp>
#include <oreflow/setting.hpp>

namespace oreflow::plantsim {
namespace {

std::vector<Knob> knobs_of(const Description& plant) {
  std::vector<Knob> knobs{{"port", "of the PLC, on loopback; 0 takes a free one", 5020, 0, 65535},
                          {"camera-port", "of the camera", 8090, 0, 65535},
                          {"speed", "seconds of the plant's time in one of the clock's", 1, 0.01, 10'000},
                          {"fps", "frames a second, by the clock", plant.fps, 0.1, 100},
                          {"seed", "of all that is random", 1, 0, 1e15},
                          {"duration", "seconds of the plant's time to end after; 0 is never", 0, 0, 1e9},
                          {"watchdog", "seconds without a heartbeat that clear the enable bit", 5, 0.1, 1e6}};
  knobs.insert(knobs.end(), plant.setpoints.begin(), plant.setpoints.end());
  knobs.insert(knobs.end(), plant.disturbances.begin(), plant.disturbances.end());
  return knobs;
}

void print_help(const Description& plant) {
  fmt::print("Options:\n");
  for (const Knob& knob : knobs_of(plant))
    fmt::print("  --{:18} {} ({:g} to {:g}; default {:g})\n", knob.name + " N", knob.help, knob.min, knob.max,
               knob.start);
  fmt::print("  --{:18} writes the inputs and the truth as CSV, once a frame\n", "log FILE");
}

double number(const Knob& knob, const std::string& text) {
  double value = 0;
  try {
    read(Setting::scalar(text), value);
  } catch (const SettingError& error) {
    throw std::invalid_argument(fmt::format("--{}: {}", knob.name, error.what()));
  }
  if (value >= knob.min && value <= knob.max) return value;
  throw std::invalid_argument(
      fmt::format("--{}: {} is out of range (use {:g} to {:g})", knob.name, text, knob.min, knob.max));
}

}  // namespace

std::optional<Options> read_options(const std::vector<std::string>& words, const Description& plant) {
  const std::vector<Knob> knobs = knobs_of(plant);
  std::vector<std::string> names;
  std::map<std::string, double> values;
  for (const Knob& knob : knobs) {
    names.push_back("--" + knob.name);
    values[knob.name] = knob.start;
  }
  names.emplace_back("--log");

  std::string log;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help" || *word == "-h") {
      print_help(plant);
      return std::nullopt;
    }
    const std::string name = word->substr(0, word->find('='));
    const std::size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size())
      throw std::invalid_argument(fmt::format("unknown option '{}'{}", name, suggestion(name, names)));
    if (name == *word && word + 1 == words.end()) throw std::invalid_argument(name + " needs a value");
    const std::string text = name == *word ? *++word : word->substr(name.size() + 1);
    if (position == knobs.size())
      log = text;
    else
      values[knobs[position].name] = number(knobs[position], text);
  }

  Options options{.port = static_cast<int>(values["port"]),
                  .camera_port = static_cast<int>(values["camera-port"]),
                  .speed = values["speed"],
                  .fps = values["fps"],
                  .seed = static_cast<std::uint64_t>(values["seed"]),
                  .duration_s = values["duration"],
                  .watchdog_s = values["watchdog"],
                  .log = log};
  for (const Knob& knob : plant.setpoints) options.start.setpoints.push_back(values[knob.name]);
  for (const Knob& knob : plant.disturbances) options.start.disturbances.push_back(values[knob.name]);
  return options;
}

}  // namespace oreflow::plantsim
