#pragma once

#include <future>
#include <map>
#include <nlohmann/json.hpp>

#include "service/desk.hpp"

namespace oreflow::web {

// Every line's status, asked for at most about once a second however many look, and only while they do.
// A line that does not answer holds up no other: it shows as "unreachable", with what it last said.
class StatusBoard {
 public:
  struct Entry {
    core::LineSpec spec;
    std::shared_ptr<const nlohmann::json> status;  // never null; of a line that has not answered, empty
    std::string state;
    std::optional<double> age_s;
    bool stale = true;
  };
  using Entries = std::vector<Entry>;

  StatusBoard(core::Desk& desk, bool brief) : desk_(desk), brief_(brief) {}

  // The same object for as long as it is fresh.
  std::shared_ptr<const Entries> latest();
  // After a change.
  void forget() { fresh_until_s_ = 0; }

  // From an answer given so long ago.
  Entry entry_of(core::LineSpec spec, std::shared_ptr<const nlohmann::json> status, double since_s);

 private:
  struct Pulse {
    std::uint64_t samples = 0;
    double looked_s = 0;
    double grew_s = -HUGE_VAL;
  };
  bool samples_flow(const std::string& line, std::uint64_t samples);

  struct Asked {
    std::future<nlohmann::json> answer;
    double asked_s = 0;
    std::shared_ptr<const nlohmann::json> status = std::make_shared<nlohmann::json>(nlohmann::json::object());
    double status_s = 0;
    bool failed = false;
  };

  core::Desk& desk_;
  const bool brief_;
  std::mutex mutex_;
  std::map<std::string, Asked> asked_;
  std::shared_ptr<const Entries> entries_;
  std::atomic<double> fresh_until_s_{0};
  std::mutex pulses_mutex_;
  std::map<std::string, Pulse> pulses_;
};

// Null where it is absent.
const nlohmann::json& field(const nlohmann::json& object, const char* key);

}  // namespace oreflow::web
