#include <algorithm>
#include <cmath>
#include <mutex>
#include <oreflow/waiting.hpp>

#include "device_params.hpp"
#include "modbuslink/server.hpp"

namespace oreflow::modbus {
namespace {

using modbuslink::Area;
using modbuslink::Tag;
using modbuslink::Words;

// The first input registers. A quality of 0 is bad, so that memory which was never filled says so too.
enum Header : int { kHeartbeat, kQuality, kAgeS, kSamples, kHeaderWords = 10 };
enum QualityCode : std::uint16_t { kBad, kUncertain, kGood };

class ModbusServer : public Node {
 public:
  static constexpr bool kSeesFailures = true;

  Param<Setting> values{this, "values", kRequired,
                        "COLUMN: address, from input 10 on; the register after each value holds its quality",
                        Scope::site};
  Param<std::string> listen{this, "listen", "127.0.0.1", "the address to listen on", Scope::site};
  Param<int> port{this, "port", 1502, {1, 65535}, "the port to listen on", Scope::site};
  Param<double> max_age_s{this, "max_age_s", 5, {0.05, 1e6}, "values older than this are bad", Scope::site};
  WordOrder word_order{this};

  void prepare(Setup& setup) override {
    if (listen->empty()) listen.reject("give an address: 0.0.0.0 is every network");
    std::vector<bool> taken(kHeaderWords, true);
    for (std::size_t i = 0; i < values->keys.size(); ++i) {
      const Setting& address = values->items[i];
      const Tag tag = word_order.tag(address);
      const std::size_t column = setup.input_column(values->keys[i].text, values);
      if (setup.input_columns[column].kind != ColumnKind::number)
        throw SettingError(values->keys[i].where, "'" + values->keys[i].text + "' is not a number column");
      const std::size_t end = tag.address + tag.width() + 1;
      taken.resize(std::max(taken.size(), end));
      for (std::size_t word = tag.address; word < end; ++word) {
        if (tag.area != Area::input || taken[word] || word > UINT16_MAX)
          throw SettingError(address.where,
                             "expected input registers from 10 on, free for the value and then its quality");
        taken[word] = true;
      }
      served_.push_back({tag, column});
    }
    blank_.resize(taken.size());
    for (const Served& value : served_) std::ranges::copy(value.tag.unknown(), &blank_[value.tag.address]);
    setup.claim("modbus-server:" + *listen + ":" + std::to_string(*port), port);
  }

  void start() override {
    started_s_ = steady_time_s();
    server_.emplace(*listen, *port, modbuslink::Server::Device{[this](Area area, int address, Words& words) {
      return area >= Area::holding && serve(address, words);
    }});
  }

  void finish(bool /*succeeded*/) override { server_.reset(); }

  void operator()(const Record& record, Context& context) {
    const Sample& sample = context.sample;
    const bool current =
        (sample.origin == Origin::live || sample.origin == Origin::late) && sample.wall_clock;
    QualityCode quality = context.verdict.quality == Quality::good && current ? kGood : kUncertain;
    if (context.verdict.quality == Quality::bad) quality = kBad;

    Words words = blank_;
    words[kQuality] = quality;
    for (const Served& value : served_) {
      const std::optional<Words> coded = value.tag.encode(record[value.column].number().value_or(NAN));
      if (quality == kBad || !coded || *coded == value.tag.unknown()) continue;
      std::ranges::copy(*coded, &words[value.tag.address]);
      words[value.tag.address + value.tag.width()] = quality;
    }
    const double age_s = current && sample.time_s ? std::max(0.0, wall_time_s() - *sample.time_s) : 0;
    const std::scoped_lock lock(mutex_);
    latest_ = std::move(words);
    captured_s_ = steady_time_s() - age_s;
    ++samples_;
  }

 private:
  struct Served {
    Tag tag;
    std::size_t column;
  };

  // Age is judged when the client asks, so values go bad even if the line hangs.
  bool serve(int address, Words& words) {
    if (address + words.size() > blank_.size()) return false;
    const std::scoped_lock lock(mutex_);
    const double now_s = steady_time_s();
    Words all = now_s - captured_s_ <= *max_age_s ? latest_ : blank_;
    all[kHeartbeat] = static_cast<std::uint16_t>(std::fmod(now_s - started_s_, INT16_MAX + 1));
    all[kAgeS] = static_cast<std::uint16_t>(std::min<double>(now_s - captured_s_, INT16_MAX));
    all[kSamples] = samples_ % (INT16_MAX + 1);
    std::copy_n(&all[address], words.size(), words.begin());
    return true;
  }

  std::vector<Served> served_;
  Words blank_;
  double started_s_ = 0;

  std::mutex mutex_;
  Words latest_;
  double captured_s_ = -HUGE_VAL;
  std::uint16_t samples_ = 0;
  std::optional<modbuslink::Server> server_;
};

OREFLOW_NODE(ModbusServer, "sink.modbus",
             "Offers measurements, with quality and a heartbeat, as a Modbus TCP server");

}  // namespace
}  // namespace oreflow::modbus
