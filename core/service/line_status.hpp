#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/line_report.hpp"
#include "service/publication.hpp"

namespace oreflow::core {

// The latest values, rate and latency of a line. Thread-safe.
class LineStatus {
 public:
  LineStatus(const Graph& graph, const Publication& publication);

  void note(Clock::time_point read_at, const std::optional<Row>& row);
  // Its part of the answer to "status" (see desk.hpp).
  nlohmann::json json(const LineReport& report, bool brief) const;

 private:
  struct Passage {
    Clock::time_point at;
    Clock::duration latency;
  };
  struct Latest {
    Cell cell;
    std::optional<Quality> quality;
    Clock::time_point at;
  };

  void add_pace(nlohmann::json& status) const;
  nlohmann::json columns(bool brief) const;
  nlohmann::json nodes(const LineReport& report) const;

  const Graph& graph_;
  const Publication& publication_;
  mutable std::mutex mutex_;
  std::deque<Passage> passages_;
  std::vector<Latest> latest_;
  Sample sample_;
  Verdict verdict_;
  std::optional<Clock::time_point> row_at_;
};

nlohmann::json alarms_json(const std::vector<Alarm>& alarms);

}  // namespace oreflow::core
