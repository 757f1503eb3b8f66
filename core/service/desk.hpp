#pragma once

#include <nlohmann/json_fwd.hpp>

#include "service/line_spec.hpp"
#include "state_folder.hpp"

namespace oreflow::core {

// A running plant as seen from outside, wherever its lines run. Thread-safe. Calls throw std::runtime_error
// with a text that is fit to show.
//
// A request is an object with "ask", and "who" if it changes something. Answers may hold binary values.
// Attendants add asks to these two, which a line answers even while it is down:
//
// status       {name, state: starting|running|stuck|restarting|ended|failed, failure, restarts, live, pid,
//               samples, dropped, good, uncertain, bad, rate_hz, latency_p50_s, latency_p99_s,
//               time_s, wall_clock, age_s, source, origin, quality, reason (all of the latest row; null
//               before one), columns: [{name, help, kind, node, only_learned_from, value, quality, age_s}],
//               nodes: [{name, type, inputs: [{node, output, feedback}], outputs: [{name, type, draws}],
//                        calls, errors, worked_s, first_error}],
//               alarms: [{name, message, since_s, acknowledged_by}]}
//              With "brief": true it leaves out `nodes` and the columns that are vectors or only learned
//              from.
// acknowledge  of the "alarm" of that name
class Desk {
 public:
  virtual ~Desk() = default;

  virtual const StateFolder& state() const = 0;
  virtual std::vector<LineSpec> lines() const = 0;
  virtual nlohmann::json ask(const std::string& line, const nlohmann::json& request) = 0;

  // The line's graph with its parameters filled in.
  virtual Document document(const std::string& line) const = 0;
  // Checks the line with these settings (keys as for --set; a null one is taken back) and, unless it is
  // empty, with this model. Only if all is well are they saved in its site file, and that line alone is
  // reloaded.
  virtual void change(const std::string& line, const Setting& settings, const std::string& model) = 0;
};

// Asks a line of any process through its control socket, which sets "who" to the caller's user name.
nlohmann::json ask_line(const StateFolder& state, const std::string& line, const nlohmann::json& request);
// The lines that answer there.
std::vector<std::string> running_lines(const StateFolder& state);

}  // namespace oreflow::core
