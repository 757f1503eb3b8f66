#include "plantsim/plc.hpp"

#include <fmt/core.h>

#include <array>
#include <oreflow/waiting.hpp>

namespace oreflow::plantsim {
namespace {

using modbuslink::Area;
using Place = std::pair<Area, int>;
using Memory = std::map<Place, std::uint16_t>;

constexpr Place kSetpoints{Area::holding, 0};
constexpr Place kReadbacks{Area::holding, 100};
constexpr Place kHeartbeat{Area::holding, 200};
constexpr Place kHealthy{Area::holding, 201};
constexpr Place kDisturbances{Area::holding, 300};
constexpr Place kTruths{Area::input, 0};
constexpr Place kFeedRunning{Area::coil, 0};
constexpr Place kEnable{Area::coil, 1};
constexpr Place kRefuseWrites{Area::coil, 10};
constexpr Place kIgnoreWrites{Area::coil, 11};
constexpr Place kFreezeCamera{Area::coil, 12};
constexpr Place kWatchdogSatisfied{Area::discrete, 0};

constexpr modbuslink::Tag kFloat{.type = modbuslink::Type::float32};

Place word_of(Place block, std::size_t number, int word = 0) {
  return {block.first, block.second + 2 * static_cast<int>(number) + word};
}

void put(Memory& memory, Place block, const std::vector<double>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const modbuslink::Words words = kFloat.encode(values[i]).value_or(kFloat.unknown());
    for (const int word : {0, 1}) memory[word_of(block, i, word)] = words[word];
  }
}

// Empty where one is out of its range.
std::optional<std::vector<double>> get(const Memory& memory, Place block, const std::vector<Knob>& knobs) {
  std::vector<double> values(knobs.size());
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    const std::array words{memory.at(word_of(block, i)), memory.at(word_of(block, i, 1))};
    values[i] = kFloat.decode(words.data()).value_or(HUGE_VAL);
    const auto single = static_cast<float>(values[i]);
    if (single < static_cast<float>(knobs[i].min) || single > static_cast<float>(knobs[i].max))
      return std::nullopt;
  }
  return values;
}

}  // namespace

Plc::Plc(Description plant, const Options& options)
    : plant_(std::move(plant)), watchdog_s_(options.watchdog_s) {
  for (const Place& place :
       {kHeartbeat, kHealthy, kEnable, kRefuseWrites, kIgnoreWrites, kFreezeCamera, kWatchdogSatisfied})
    memory_[place] = 0;
  memory_[kFeedRunning] = 1;
  put(memory_, kSetpoints, options.start.setpoints);
  put(memory_, kReadbacks, options.start.setpoints);
  put(memory_, kDisturbances, options.start.disturbances);
  put(memory_, kTruths, std::vector<double>(plant_.truths.size(), NAN));
  server_.emplace(
      "127.0.0.1", options.port,
      modbuslink::Server::Device{
          [this](Area area, int address, Words& words) { return read(area, address, words); },
          [this](Area area, int address, const Words& words) { return write(area, address, words); }});
}

std::string Plc::register_map() const {
  std::string text;
  const auto add = [&](Place place, const std::string& name) {
    text += fmt::format("  {} {} float32: {}\n", name_of(place.first), place.second, name);
  };
  for (std::size_t i = 0; i < plant_.setpoints.size(); ++i)
    add(word_of(kSetpoints, i),
        fmt::format("{} (read back at {})", plant_.setpoints[i].name, word_of(kReadbacks, i).second));
  for (std::size_t i = 0; i < plant_.disturbances.size(); ++i)
    add(word_of(kDisturbances, i), plant_.disturbances[i].name);
  for (std::size_t i = 0; i < plant_.truths.size(); ++i) add(word_of(kTruths, i), plant_.truths[i]);
  return text;
}

Inputs Plc::inputs() const {
  const std::scoped_lock lock(mutex_);
  return {get(memory_, kReadbacks, plant_.setpoints).value(),
          get(memory_, kDisturbances, plant_.disturbances).value(), memory_.at(kFeedRunning) != 0};
}

bool Plc::camera_is_frozen() const {
  const std::scoped_lock lock(mutex_);
  return memory_.at(kFreezeCamera) != 0;
}

void Plc::scan(const std::vector<double>& truths) {
  const std::scoped_lock lock(mutex_);
  put(memory_, kTruths, truths);
  const bool alive = steady_time_s() - beat_s_ <= watchdog_s_;
  if (std::exchange(memory_[kWatchdogSatisfied], alive ? 1 : 0) != 0 && !alive)
    memory_[kEnable] = memory_[kHealthy] = 0;
}

bool Plc::read(Area area, int address, Words& words) const {
  const std::scoped_lock lock(mutex_);
  for (std::uint16_t& word : words) {
    const auto found = memory_.find({area, address++});
    if (found == memory_.end()) return false;
    word = found->second;
  }
  return true;
}

bool Plc::write(Area area, int address, const Words& words) {
  const std::scoped_lock lock(mutex_);
  const bool is_setpoint = area == Area::holding && address < kReadbacks.second;
  const bool is_readback = area == Area::holding && !is_setpoint && address < kHeartbeat.second;
  if (is_readback || (is_setpoint && memory_[kRefuseWrites] != 0)) return false;
  Memory changed = memory_;
  for (const std::uint16_t word : words) {
    const auto found = changed.find({area, address++});
    if (found == changed.end()) return false;
    found->second = word;
  }
  const auto setpoints = get(changed, kSetpoints, plant_.setpoints);
  if (!setpoints || !get(changed, kDisturbances, plant_.disturbances)) return false;
  if (is_setpoint && memory_[kIgnoreWrites] != 0) return true;
  put(changed, kReadbacks, *setpoints);
  if (changed[kHeartbeat] != memory_[kHeartbeat]) {
    beat_s_ = steady_time_s();
    changed[kWatchdogSatisfied] = 1;
  }
  memory_ = std::move(changed);
  return true;
}

}  // namespace oreflow::plantsim
