#pragma once

#include "graph/plant.hpp"
#include "runtime/line.hpp"

namespace oreflow::core {

// The lines of a plant, running side by side on one set of workers. TBB allows one at a time per process.
class Run {
 public:
  Run(Plant& plant, int threads, Clock::duration stuck_after = std::chrono::seconds(1));
  // Stops the lines and waits for them. After `give_up` that may be for ever: leave the process instead.
  ~Run();

  // Throws where a node cannot start; no line has then run.
  void start();
  // Whether every line has ended.
  bool wait_for(Clock::duration patience);
  // Lines read no more, finish what they have and flush.
  void stop();
  // Fails the lines that have not ended, and saves what can be saved of their output.
  void give_up();

  Line& line(std::size_t position) { return lines_[position]; }
  std::vector<LineReport> reports() const;

 private:
  void run_line(std::size_t position);

  Plant& plant_;
  Scheduler scheduler_;
  std::deque<Line> lines_;
  std::vector<Line::Tap> taps_;
  std::mutex mutex_;
  std::condition_variable line_ended_;
  std::set<std::size_t> running_;
  std::vector<std::jthread> threads_;
};

}  // namespace oreflow::core
