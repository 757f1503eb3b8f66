#include "service/line_status.hpp"

#include <algorithm>
#include <oreflow/json.hpp>

namespace oreflow::core {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxPassages = 2048;
constexpr std::chrono::seconds kPaceWindow(10);

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

LineStatus::LineStatus(const Graph& graph, const Publication& publication)
    : graph_(graph), publication_(publication), latest_(publication.columns().size()) {}

void LineStatus::note(Clock::time_point read_at, const std::optional<Row>& row) {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  passages_.push_back({now, now - read_at});
  // Two stay, to give a slow line its rate.
  while (passages_.size() > kMaxPassages ||
         (passages_.size() > 2 && now - passages_.front().at > kPaceWindow))
    passages_.pop_front();
  if (!row) return;
  for (std::size_t i = 0; i < latest_.size(); ++i)
    if (row->qualities[i]) latest_[i] = {row->cells[i], row->qualities[i], now};
  sample_ = row->sample;
  verdict_ = row->verdict;
  row_at_ = now;
}

void LineStatus::add_pace(Json& status) const {
  if (passages_.size() < 2) return;
  const auto intervals = static_cast<double>(passages_.size() - 1);
  const double span_s = seconds(passages_.back().at - passages_.front().at);
  // A line that has gone quiet is seen to slow down.
  const double overdue_s = std::max(seconds(Clock::now() - passages_.back().at) - span_s / intervals, 0.0);
  status["rate_hz"] = intervals / (span_s + overdue_s);
  std::vector<double> latencies_s;
  latencies_s.reserve(passages_.size());
  for (const Passage& passage : passages_) latencies_s.push_back(seconds(passage.latency));
  std::ranges::sort(latencies_s);
  status["latency_p50_s"] = latencies_s[latencies_s.size() / 2];
  status["latency_p99_s"] = latencies_s[latencies_s.size() * 99 / 100];
}

Json LineStatus::columns(bool brief) const {
  Json all = Json::array();
  const Clock::time_point now = Clock::now();
  for (std::size_t i = 0; i < latest_.size(); ++i) {
    const Publication::Column& column = publication_.columns()[i];
    if (brief && (column.only_learned_from || column.kind == ColumnKind::vector)) continue;
    const Latest& latest = latest_[i];
    all.push_back({{"name", column.name},
                   {"help", column.help},
                   {"kind", name_of(column.kind)},
                   {"node", column.node},
                   {"only_learned_from", column.only_learned_from},
                   {"value", latest.cell},
                   {"quality", latest.quality ? Json(name_of(*latest.quality)) : Json()},
                   {"age_s", latest.quality ? Json(seconds(now - latest.at)) : Json()}});
  }
  return all;
}

Json LineStatus::nodes(const LineReport& report) const {
  Json all = Json::array();
  for (std::size_t position = 0; position < graph_.nodes.size(); ++position) {
    const GraphNode& node = graph_.nodes[position];
    Json inputs = Json::array();
    // An actuator's first input is the guard's own.
    for (std::size_t i = node.is_actuator() ? 1 : 0; i < node.edges.size(); ++i)
      for (const Port port : node.edges[i])
        inputs.push_back({{"node", graph_.nodes[port.node].name},
                          {"output", graph_.output(port).name},
                          {"feedback", node.type->inputs[i].kind == InputInfo::Kind::feedback}});
    Json outputs = Json::array();
    for (const OutputInfo& output : node.outputs)
      if (!output.type.name.empty())
        outputs.push_back(
            {{"name", output.name}, {"type", output.type.name}, {"draws", output.type.draw != nullptr}});
    const LineReport::NodeTime& time = report.nodes[position];
    all.push_back({{"name", node.name},
                   {"type", node.type_name},
                   {"inputs", inputs},
                   {"outputs", outputs},
                   {"calls", time.calls},
                   {"errors", time.errors},
                   {"worked_s", seconds(time.worked)},
                   {"first_error", time.first_error}});
  }
  return all;
}

Json LineStatus::json(const LineReport& report, bool brief) const {
  Json status{{"samples", report.samples},
              {"dropped", report.dropped},
              {"good", report.by_quality[0]},
              {"uncertain", report.by_quality[1]},
              {"bad", report.by_quality[2]}};
  if (!brief) status["nodes"] = nodes(report);
  const std::scoped_lock lock(mutex_);
  add_pace(status);
  status["columns"] = columns(brief);
  if (row_at_)
    status.update({{"time_s", sample_.time_s ? Json(*sample_.time_s) : Json()},
                   {"wall_clock", sample_.wall_clock},
                   {"age_s", seconds(Clock::now() - *row_at_)},
                   {"source", sample_.source},
                   {"origin", name_of(sample_.origin)},
                   {"quality", name_of(verdict_.quality)},
                   {"reason", verdict_.reason}});
  return status;
}

Json alarms_json(const std::vector<Alarm>& alarms) {
  Json all = Json::array();
  for (const Alarm& alarm : alarms)
    all.push_back({{"name", alarm.name},
                   {"message", alarm.message},
                   {"since_s", alarm.since_s},
                   {"acknowledged_by", alarm.acknowledged_by}});
  return all;
}

}  // namespace oreflow::core
