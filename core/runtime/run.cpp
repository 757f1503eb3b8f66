#include "runtime/run.hpp"

namespace oreflow::core {

Run::Run(Plant& plant, int threads, Clock::duration stuck_after) : scheduler_(threads, stuck_after) {
  for (Graph& graph : plant.lines)
    switchboard_.add(*lines_.emplace_back(std::make_unique<Line>(graph, scheduler_)));
}

Run::~Run() {
  stop();
  threads_.clear();
}

void Run::start() {
  start_all_or_none(lines_);
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    running_.insert(i);
    threads_.emplace_back([this, i] { run_line(i); });
  }
}

void Run::run_line(std::size_t position) {
  lines_[position]->run();
  switchboard_.remove(*lines_[position]);
  const std::scoped_lock lock(mutex_);
  running_.erase(position);
  line_ended_.notify_all();
}

bool Run::wait_for(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  return line_ended_.wait_for(lock, patience, [&] { return running_.empty(); });
}

void Run::stop() {
  for (const auto& line : lines_) line->stop();
}

void Run::give_up() {
  const std::scoped_lock lock(mutex_);
  for (const std::size_t i : running_) lines_[i]->give_up();
}

std::vector<LineReport> Run::reports() const {
  std::vector<LineReport> reports;
  reports.reserve(lines_.size());
  for (const auto& line : lines_) reports.push_back(line->report());
  return reports;
}

}  // namespace oreflow::core
