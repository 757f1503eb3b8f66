// For Prometheus and for service managers.
#include <fmt/core.h>

#include "web/route.hpp"

namespace oreflow::web {
namespace {

// Prometheus's text format, in which a metric's samples stand together.
class Exposition {
 public:
  using Labels = std::vector<std::pair<const char*, json>>;

  void add(const std::string& name, const char* help, const Labels& labels, const json& value) {
    if (!value.is_number()) return;
    std::string& text = by_name_[name];
    if (text.empty())
      text = fmt::format("# HELP oreflow_{0} {1}\n# TYPE oreflow_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    text.append("oreflow_").append(name);
    for (std::size_t i = 0; i < labels.size(); ++i)
      text += fmt::format("{}{}={}", i == 0 ? '{' : ',', labels[i].first, quoted(labels[i].second));
    text += fmt::format("}} {}\n", value.get<double>());
  }

  std::string text() const {
    std::string all;
    for (const auto& entry : by_name_) all += entry.second;
    return all;
  }

 private:
  // Without control characters, JSON's quoting is the format's own, and it mends what is not UTF-8.
  static std::string quoted(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char byte) { return byte < ' '; }, ' ');
    return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
  }

  std::map<std::string, std::string> by_name_;
};

void add_values(const StatusBoard::Entry& entry, Exposition& out) {
  for (const json& column : field(*entry.status, "columns")) {
    const json& quality = field(column, "quality");
    if (entry.stale || quality == "bad" || column["only_learned_from"] == true) continue;
    Exposition::Labels labels{{"line", entry.spec.name}, {"column", column["name"]}};
    const json& value = field(column, "value");
    out.add("value", "Latest value of a column; absent while it is unknown, bad or stale.", labels, value);
    if (value.is_number() && quality == "uncertain")
      out.add("value_uncertain", "1 while that value is uncertain.", labels, 1);
    labels.emplace_back("class", value);
    if (column["name"] == "class" && value.is_string())
      out.add("class", "1 for the latest class.", labels, 1);
  }
}

void add_line(const StatusBoard::Entry& entry, Exposition& out) {
  const json& status = *entry.status;
  const Exposition::Labels::value_type line{"line", entry.spec.name};
  out.add("line_up", "1 while the line runs and its values are fresh.", {line}, entry.stale ? 0 : 1);
  out.add("line_age_seconds", "Time since the latest row.", {line}, or_null(entry.age_s));
  out.add("line_rate_hertz", "Samples a second.", {line}, field(status, "rate_hz"));
  out.add("line_dropped_total", "Samples dropped for lack of time.", {line}, field(status, "dropped"));
  out.add("line_restarts_total", "Restarts after a failure.", {line}, field(status, "restarts"));
  out.add("line_alarms", "Active alarms.", {line}, field(status, "alarms").size());
  out.add("line_latency_p50_seconds", "Median time for a sample.", {line}, field(status, "latency_p50_s"));
  out.add("line_latency_p99_seconds", "Its 99th percentile.", {line}, field(status, "latency_p99_s"));
  for (const char* quality : {"good", "uncertain", "bad"})
    out.add("line_samples_total", "Samples, by quality.", {line, {"quality", quality}},
            field(status, quality));
  for (const json& node : field(status, "nodes")) {
    const Exposition::Labels labels{line, {"node", node["name"]}};
    out.add("node_calls_total", "Calls of a node.", labels, field(node, "calls"));
    out.add("node_errors_total", "Calls that failed.", labels, field(node, "errors"));
    out.add("node_seconds_total", "Time spent in a node.", labels, field(node, "worked_s"));
  }
  add_values(entry, out);
}

Response metrics(const Call& call) {
  Exposition out;
  const auto entries = call.room.full_statuses.latest();
  for (const StatusBoard::Entry& entry : *entries) add_line(entry, out);
  return {200, "text/plain; version=0.0.4; charset=utf-8", out.text()};
}

// One camera that is down is no reason to restart the others.
Response health(const Call& call) {
  const auto entries = call.room.brief_statuses.latest();
  const bool all_fresh = std::ranges::none_of(*entries, &StatusBoard::Entry::stale);
  const bool any_runs = std::ranges::any_of(*entries, [](const StatusBoard::Entry& entry) {
    return entry.state == "running" || entry.state == "starting";
  });
  if (!any_runs) return json_response({{"status", "down"}}, 503);
  return json_response({{"status", all_fresh ? "ok" : "degraded"}});
}

const Routes kRoutes{{"GET", "metrics", Access::viewer, metrics}, {"GET", "healthz", Access::anyone, health}};

}  // namespace
}  // namespace oreflow::web
