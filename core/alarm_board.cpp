#include "alarm_board.hpp"

#include <algorithm>
#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::core {

void AlarmBoard::OfLine::tell(Change change, const Alarm& alarm) const {
  for (const Listener& listener : listeners) listener(change, alarm);
}

void AlarmBoard::raise(const std::string& line, const std::string& name, const std::string& message) {
  const std::string text = without_passwords(message);
  {
    const std::scoped_lock lock(mutex_);
    OfLine& board = lines_[line];
    if (const auto found = std::ranges::find(board.active, name, &Alarm::name); found != board.active.end()) {
      found->message = text;
      return;
    }
    board.tell(Change::raised, board.active.emplace_back(Alarm{name, text, wall_time_s()}));
  }
  log_(LogLevel::warning, line + ": alarm " + name + ": " + text);
}

bool AlarmBoard::remove(const std::string& line, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  OfLine& board = lines_[line];
  const auto found = std::ranges::find(board.active, name, &Alarm::name);
  if (found == board.active.end()) return false;
  board.tell(Change::cleared, *found);
  board.active.erase(found);
  return true;
}

void AlarmBoard::clear(const std::string& line, const std::string& name) {
  if (remove(line, name)) log_(LogLevel::warning, line + ": alarm " + name + " has cleared");
}

void AlarmBoard::end(const std::string& line, const std::string& name) {
  if (remove(line, name))
    log_(LogLevel::warning, line + ": alarm " + name + " was still active when the line stopped");
}

bool AlarmBoard::acknowledge(const std::string& line, const std::string& name, const std::string& who) {
  const std::scoped_lock lock(mutex_);
  OfLine& board = lines_[line];
  const auto found = std::ranges::find(board.active, name, &Alarm::name);
  if (found == board.active.end()) return false;
  found->acknowledged_by = who;
  board.tell(Change::acknowledged, *found);
  return true;
}

std::vector<Alarm> AlarmBoard::active(const std::string& line) const {
  const std::scoped_lock lock(mutex_);
  const auto found = lines_.find(line);
  return found != lines_.end() ? found->second.active : std::vector<Alarm>();
}

std::shared_ptr<void> AlarmBoard::listen(const std::string& line, Listener listener) {
  const std::scoped_lock lock(mutex_);
  OfLine& board = lines_[line];
  for (const Alarm& alarm : board.active) listener(Change::raised, alarm);
  const auto added = board.listeners.insert(board.listeners.end(), std::move(listener));
  return {&*added, [this, &board, added](void* /*listener*/) {
            const std::scoped_lock removing(mutex_);
            board.listeners.erase(added);
          }};
}

}  // namespace oreflow::core
