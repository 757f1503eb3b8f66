#include "service/local_line.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>

namespace oreflow::core {

LocalLine::LocalLine(CheckedLine checked, std::filesystem::path folder, Works& works)
    : plan_(std::move(checked.plan)),
      graph_(std::move(checked.graph)),
      works_(works),
      line_(graph_, works.scheduler),
      publication_(graph_),
      status_(graph_, publication_),
      running_{plan_->spec, plan_->document, line_, publication_, works.environment, std::move(folder)} {
  works.switchboard.add(line_);
}

LocalLine::~LocalLine() { leave(); }

void LocalLine::start_rest() {
  line_.start_rest();
  if (running_.folder.empty()) return;
  const std::unique_lock lock(attendants_mutex_);
  for (const AttendantKind::Description& kind : AttendantKind::all())
    if (auto attendant = kind.make(running_)) attendants_.push_back({&kind, std::move(attendant)});
  line_.observe([this](const Slot& slot) { observe(slot); });
}

void LocalLine::observe(const Slot& slot) {
  try {
    const std::optional<Row> row = publication_.row(slot);
    status_.note(slot.read_at, row);
    if (row)
      for (const Attending& attending : attendants_) attending.attendant->on_row(*row);
  } catch (...) {
    works_.environment.alarms.raise(graph_.name, "line/attendant", current_error());
  }
}

void LocalLine::cancel() {
  line_.cancel();
  leave();
}

void LocalLine::run() {
  line_.run();
  leave();
}

void LocalLine::give_up() {
  line_.give_up();
  leave();
}

void LocalLine::leave() {
  std::call_once(left_, [this] {
    works_.switchboard.remove(line_);
    line_.observe(nullptr);
    {
      const std::unique_lock lock(attendants_mutex_);
      attendants_.clear();
    }
    // Only now, so that history has seen them standing at its end. The line's own are the station's.
    AlarmBoard& board = works_.environment.alarms;
    for (const Alarm& alarm : board.active(graph_.name))
      if (!alarm.name.starts_with("line/") || alarm.name == "line/attendant")
        board.end(graph_.name, alarm.name);
  });
}

std::optional<std::string> LocalLine::node_busy_for(double seconds) const {
  const Line::Call call = line_.longest_call();
  return call.so_far > std::chrono::duration<double>(seconds) ? std::optional(call.node) : std::nullopt;
}

nlohmann::json LocalLine::ask(const nlohmann::json& request) {
  const std::string what = request.at("ask");
  if (what == "status") return status_.json(report(), request.value("brief", false));
  const std::shared_lock lock(attendants_mutex_);
  for (const Attending& attending : attendants_)
    if (std::ranges::count(attending.kind->asks, what) > 0) return attending.attendant->answer(request);
  throw std::runtime_error("line '" + graph_.name + "' has nothing that answers '" + what + "'");
}

}  // namespace oreflow::core
