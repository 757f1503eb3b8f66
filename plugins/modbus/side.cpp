#include <oreflow/side_input.hpp>
#include <oreflow/waiting.hpp>
#include <thread>

#include "device_params.hpp"

namespace oreflow::modbus {
namespace {

class ModbusTags : public SideInput {
 public:
  static constexpr std::size_t kMaxTags = 1000;

  DeviceParams device{this};
  Param<Setting> tags{this, "tags", kRequired, "COLUMN: address, as in air_flow: holding 100 float32",
                      Scope::site};
  Param<double> poll_s{this, "poll_s", 1, {0.02, 3600}, "time between readings", Scope::site};

 private:
  void declare(Setup& setup) override {
    client_ = device.client();
    if (tags->keys.empty() || tags->keys.size() > kMaxTags) tags.reject("name 1 to 1000");
    if (*poll_s >= *max_age_s) max_age_s.reject("it must be longer than poll_s");
    for (std::size_t i = 0; i < tags->keys.size(); ++i) {
      tags_.push_back(device.word_order.tag(tags->items[i]));
      setup.add_column({tags->keys[i].text, "from the PLC: " + tags->items[i].text});
    }
    live_ = setup.has_trait(kLive);
  }

  void connect() override {
    if (!live_)
      return host().log(LogLevel::warning,
                        "the PLC's values are of today, not of a recording: give 'replay'");
    poller_ = std::jthread([this](const std::stop_token& stop) {
      Backoff backoff(*poll_s, std::max(*poll_s, 5.0));
      while (pause_for(poll(backoff), stop)) {
      }
      client_->disconnect();
    });
  }

  void disconnect() override { poller_ = {}; }

  // Gives the time until the next.
  double poll(Backoff& backoff) {
    try {
      Record values;
      Verdict verdict;
      client_->notice_hang_up();
      const std::vector<std::optional<double>> read = client_->read(tags_);
      for (std::size_t i = 0; i < read.size(); ++i) {
        values.set(i, read[i]);
        if (!read[i]) verdict.lower(Quality::uncertain, "the PLC has no number for " + tags->keys[i].text);
      }
      publish(wall_time_s(), std::move(values), std::move(verdict));
    } catch (...) {
      host().raise_alarm("link", "no values: " + current_error());
      return backoff.next_s();
    }
    host().clear_alarm("link");
    backoff.reset();
    return *poll_s;
  }

  std::unique_ptr<modbuslink::Client> client_;
  std::vector<modbuslink::Tag> tags_;
  bool live_ = false;
  std::jthread poller_;
};

OREFLOW_NODE(ModbusTags, "side.modbus",
             "Reads a PLC's tags over Modbus TCP, and joins them to the samples by time");

}  // namespace
}  // namespace oreflow::modbus
