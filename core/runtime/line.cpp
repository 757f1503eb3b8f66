#include "runtime/line.hpp"

#include <algorithm>
#include <oreflow/side_input.hpp>
#include <oreflow/source.hpp>

namespace oreflow::core {

Line::Line(Graph& graph, Scheduler& scheduler)
    : graph_(graph),
      scheduler_(scheduler),
      report_(graph),
      flow_(graph, scheduler,
            [this](Slot& slot, std::size_t position, Clock::time_point now) { step(slot, position, now); }) {
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) runners_.emplace_back(graph, i);
}

Line::~Line() {
  if (queue_ != nullptr) scheduler_.remove(*queue_);
}

void Line::start_nodes(std::size_t count) {
  for (; started_ < count; ++started_) {
    const GraphNode& node = graph_.nodes[started_];
    try {
      node.node->start();
    } catch (...) {
      node.host->stop_timers();
      throw std::runtime_error(graph_.name + "/" + node.name + ": " + current_error());
    }
  }
}

void Line::start_source() {
  start_nodes(1);
  const SourceInfo info = static_cast<SourceBase&>(*graph_.nodes[0].node).info();
  report_.total = info.total;
  const auto workers_held_since = [this](Clock::time_point moment) {
    int held = 0;
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i)
      held += graph_.nodes[i].type->blocks ? 0 : calls_since(i, moment);
    return held;
  };
  queue_ = &scheduler_.add({.live = graph_.nodes[0].setup.has_trait(kLive),
                            .read_ahead = std::max<std::size_t>(info.read_ahead, 1),
                            .admit = [this](Pending&& pending) { flow_.start(std::move(pending)); },
                            .workers_held_since = workers_held_since});
}

void Line::start_rest() { start_nodes(graph_.nodes.size()); }

void Line::run() {
  std::optional<std::string> broken;
  reading_ = true;
  try {
    feed();
  } catch (...) {
    broken = graph_.nodes[0].name + ": " + current_error();
  }
  reading_ = false;
  // What was read before a source broke is still measured and written.
  scheduler_.drain(*queue_, stop_.stop_requested() && !graph_.nodes[0].setup.has_trait(kLive));
  if (broken) fail(*broken);
  judge();
  finish_nodes(!failed_);
}

void Line::feed() {
  auto& source = static_cast<SourceBase&>(*graph_.nodes[0].node);
  std::vector<SideInput*> sides;
  for (const GraphNode& node : graph_.nodes)
    if (node.type->role == NodeType::Role::side_input)
      sides.push_back(static_cast<SideInput*>(node.node.get()));
  const std::stop_token stop = stop_.get_token();
  std::uint64_t clip = 0;
  for (std::uint64_t read = 0; !stop.stop_requested(); ++read) {
    Pending pending;
    pending.capture = source.read_capture(stop, pending.sample);
    if (!pending.capture) return;
    pending.read_at = Clock::now();
    if (pending.sample.starts_clip && read > 0) ++clip;
    pending.sample.clip = clip;
    pending.sample.sequence = read;
    if (wanted_ && !wanted_(pending.sample)) continue;
    for (SideInput* side : sides) side->await(pending.sample, stop);
    if (!stop.stop_requested()) scheduler_.offer(*queue_, std::move(pending), stop);
  }
}

void Line::step(Slot& slot, std::size_t position, Clock::time_point now) {
  if (position == runners_.size()) return retire(slot);
  if (failed_.load(std::memory_order_relaxed)) return;
  if (const auto fatal = runners_[position].run(slot, now)) fail(*fatal);
}

void Line::retire(Slot& slot) {
  if (!failed_) {
    {
      const std::scoped_lock lock(report_mutex_);
      report_.count(slot);
    }
    const std::scoped_lock lock(taps_mutex_);
    if (observer_) observer_(slot);
    for (const Tapping& tap : taps_) {
      const Step& step = slot.steps[tap.port.node];
      try {
        tap.listener({slot.sample, step.outputs[tap.port.output], step.verdict, step.failed});
      } catch (...) {
        graph_.nodes[tap.port.node].host->log(LogLevel::error, "tap: " + current_error());
      }
    }
  }
  Clock::duration worked{};
  for (std::size_t i = 0; i < runners_.size(); ++i) {
    Step& step = slot.steps[i];
    if (!graph_.nodes[i].type->blocks) worked += step.worked;
    step.clear();
  }
  slot.capture = nullptr;
  scheduler_.release(*queue_, worked);
}

void Line::fail(const std::string& why) {
  failed_ = true;
  stop();
  const std::scoped_lock lock(report_mutex_);
  if (!report_.failure) report_.failure = why;
}

// Bad samples are only counted, unless they leave nothing to read or nothing to write.
void Line::judge() {
  const LineReport done = report();
  if (done.samples == 0) return fail("no readable sample");
  for (std::size_t i = 0; i < done.nodes.size(); ++i) {
    const LineReport::NodeTime& node = done.nodes[i];
    if (node.errors == 0 || node.errors < node.calls) continue;
    if (i == 0) fail("no readable sample (" + node.first_error + ")");
    if (!graph_.nodes[i].type->result) fail("nothing was written (" + node.first_error + ")");
  }
}

void Line::cancel() { finish_nodes(false); }

void Line::give_up() {
  const bool has_rows = !failed_.exchange(true) && report().samples > 0;
  // No call begins from now on. Those that are merely under way get time to return.
  constexpr std::chrono::milliseconds kGrace(200);
  std::this_thread::sleep_for(kGrace);
  fail(longest_call().node + ": did not return in time");
  finish_nodes(has_rows);
}

void Line::finish_nodes(bool succeeded) {
  const std::size_t count = started_.exchange(0);
  for (std::size_t i = 0; i < count; ++i) {
    const GraphNode& node = graph_.nodes[i];
    if (calls_since(i, Clock::now()) > 0 || (i == 0 && reading_)) continue;
    node.host->stop_timers();
    try {
      node.node->finish(succeeded);
    } catch (...) {
      fail(node.name + ": " + current_error());
    }
  }
}

int Line::calls_since(std::size_t node, Clock::time_point moment) const {
  return static_cast<int>(std::ranges::count_if(flow_.slots(), [&](const Slot& slot) {
    const Clock::rep since = slot.steps[node].running_since.load(std::memory_order_acquire);
    return since != 0 && since <= moment.time_since_epoch().count();
  }));
}

Line::Call Line::longest_call() const {
  std::size_t longest = 0;
  const Clock::rep now = Clock::now().time_since_epoch().count();
  Clock::rep earliest = now;
  for (const Slot& slot : flow_.slots()) {
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      const Clock::rep since = slot.steps[i].running_since.load(std::memory_order_acquire);
      if (since == 0 || since >= earliest) continue;
      earliest = since;
      longest = i;
    }
  }
  return {graph_.nodes[longest].name, Clock::duration(now - earliest)};
}

void Line::observe(std::function<void(const Slot&)> observer) {
  const std::scoped_lock lock(taps_mutex_);
  observer_ = std::move(observer);
}

Line::Tap Line::tap(Port port, Listener listener) {
  const std::scoped_lock lock(taps_mutex_);
  const auto added = taps_.insert(taps_.end(), {port, std::move(listener)});
  update_tapped(port.node);
  return {&*added, [this, added, port](void* /*tapping*/) {
            const std::scoped_lock removing(taps_mutex_);
            taps_.erase(added);
            update_tapped(port.node);
          }};
}

void Line::update_tapped(std::size_t node) {
  std::uint64_t outputs = 0;
  for (const Tapping& tap : taps_)
    if (tap.port.node == node) outputs |= std::uint64_t{1} << tap.port.output;
  runners_[node].set_tapped(outputs);
}

LineReport Line::report() const {
  const std::uint64_t dropped = queue_ != nullptr ? scheduler_.dropped(*queue_) : 0;
  const std::scoped_lock lock(report_mutex_);
  LineReport copy = report_;
  copy.dropped = dropped;
  return copy;
}

}  // namespace oreflow::core
