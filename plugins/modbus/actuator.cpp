#include <algorithm>
#include <cmath>
#include <oreflow/actuator.hpp>
#include <oreflow/waiting.hpp>

#include "device_params.hpp"

namespace oreflow::modbus {
namespace {

using modbuslink::Area;
using modbuslink::Tag;

class ModbusActuator : public Actuator {
 public:
  DeviceParams device{this};
  Param<std::string> permissive{this, "permissive", "", "address that suspends control while it is 0",
                                Scope::site};
  Param<std::string> enable{this, "enable", "", "address that arms when it rises from 0, and disarms at 0",
                            Scope::site};
  Param<std::string> heartbeat{this, "heartbeat", "", "address that changes for the PLC's watchdog",
                               Scope::site};
  Param<double> heartbeat_s{this,       "heartbeat_s", 1, {0.02, 3600}, "least time between its changes",
                            Scope::site};
  Param<std::string> healthy{this, "healthy", "", "address that is 1 while armed and not long on hold",
                             Scope::site};

  std::vector<std::string> address_keys() const override { return {"register", "readback"}; }

  Description configure(const std::vector<Setpoint>& setpoints) override {
    client_ = device.client();
    Description description;
    for (const Setpoint& setpoint : setpoints) add(setpoint, description);
    permissive_ = add_reading(permissive);
    enable_ = add_reading(enable);
    if (!heartbeat->empty()) heartbeat_ = written_tag(heartbeat.setting(), description);
    if (!healthy->empty()) healthy_ = written_tag(healthy.setting(), description);
    for (const auto* flag : {&permissive, &enable})
      if (!(*flag)->empty() &&
          std::ranges::count(description.registers, name_of(device.word_order.tag(flag->setting()), 0)) > 0)
        flag->reject("this node writes that address itself");
    return description;
  }

  Reading read() override {
    std::vector<std::optional<double>> values = client_->read(readings_);
    const auto is_set = [&](std::size_t position) { return values[position].value_or(0) != 0; };
    Reading reading{.permitted = !permissive_ || is_set(*permissive_)};
    if (enable_) reading.enabled = is_set(*enable_);
    values.resize(setpoints_.size());
    reading.values = std::move(values);
    return reading;
  }

  void write(std::size_t setpoint, double value) override {
    try {
      client_->write(setpoints_[setpoint], value);
    } catch (const modbuslink::Refusal& refusal) {
      throw Refused(refusal.what());
    }
  }

  // Each beat repeats "healthy", for a PLC that has lost it.
  void show_life(bool is_healthy) override {
    const bool beat_is_due = steady_time_s() - beat_s_ >= *heartbeat_s;
    if (!beat_is_due && shown_healthy_ == is_healthy) return;
    shown_healthy_.reset();
    if (healthy_) client_->write(*healthy_, is_healthy ? 1 : 0);
    if (beat_is_due) {
      const int next = (beat_ + 1) % (heartbeat_ && heartbeat_->area == Area::coil ? 2 : INT16_MAX + 1);
      if (heartbeat_) client_->write(*heartbeat_, next);
      beat_ = next;
      beat_s_ = steady_time_s();
    }
    shown_healthy_ = is_healthy;
  }

  void close() override { client_->disconnect(); }

 private:
  std::string name_of(const Tag& tag, int word) const {
    std::string host = *device.host;
    std::ranges::transform(host, host.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return "modbus:" + (host == "localhost" ? "127.0.0.1" : host) + ":" + std::to_string(*device.port) +
           " unit " + std::to_string(*device.unit) + " " + std::string(modbuslink::name_of(tag.area)) + " " +
           std::to_string(tag.address + word);
  }

  Tag written_tag(const Setting& address, Description& description) const {
    const Tag tag = device.word_order.tag(address);
    if (tag.area != Area::holding && tag.area != Area::coil)
      throw SettingError(address.where, "only a holding register or a coil can be written");
    for (int word = 0; word < tag.width(); ++word) description.registers.push_back(name_of(tag, word));
    return tag;
  }

  void add(const Setpoint& setpoint, Description& description) {
    const Setting* address = setpoint.address.find("register");
    if (address == nullptr)
      throw SettingError(setpoint.address.where,
                         "'" + setpoint.name + "' needs a 'register', as in holding 0 float32");
    const Tag& tag = setpoints_.emplace_back(written_tag(*address, description));
    if (tag.area != Area::holding)
      throw SettingError(address->where,
                         "a setpoint is a holding register: starting and stopping is the plant's job");
    if (!tag.encode(setpoint.min) || !tag.encode(setpoint.max))
      throw SettingError(address->where,
                         "the limits of '" + setpoint.name + "' do not fit this type and scale");
    description.grids.push_back({tag.offset, tag.spacing(setpoint.min, setpoint.max)});
    const Setting* readback = setpoint.address.find("readback");
    readings_.push_back(readback != nullptr ? device.word_order.tag(*readback) : tag);
  }

  std::optional<std::size_t> add_reading(const Param<std::string>& address) {
    if (address->empty()) return std::nullopt;
    readings_.push_back(device.word_order.tag(address.setting()));
    return readings_.size() - 1;
  }

  std::unique_ptr<modbuslink::Client> client_;
  std::vector<Tag> setpoints_;
  std::vector<Tag> readings_;  // the read-backs first
  std::optional<std::size_t> permissive_;
  std::optional<std::size_t> enable_;
  std::optional<Tag> heartbeat_;
  std::optional<Tag> healthy_;
  std::optional<bool> shown_healthy_;
  int beat_ = 0;
  double beat_s_ = -HUGE_VAL;
};

OREFLOW_ACTUATOR(ModbusActuator, "actuator.modbus",
                 "Writes setpoints to a PLC over Modbus TCP, behind the guard");

}  // namespace
}  // namespace oreflow::modbus
