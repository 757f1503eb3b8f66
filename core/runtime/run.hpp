#pragma once

#include "runtime/running.hpp"
#include "runtime/switchboard.hpp"

namespace oreflow::core {

// The lines of a plant, running side by side on one set of workers. TBB allows one at a time per process.
class Run final : public Running {
 public:
  Run(Plant& plant, int threads, Clock::duration stuck_after = std::chrono::seconds(1));
  // Stops the lines and waits for them. After `give_up` that may be for ever: leave the process instead.
  ~Run() override;

  void start() override;
  bool wait_for(Clock::duration patience) override;
  void stop() override;
  void give_up() override;

  Line& line(std::size_t position) { return *lines_[position]; }
  std::vector<LineReport> reports() const override;

 private:
  void run_line(std::size_t position);

  Scheduler scheduler_;
  std::vector<std::unique_ptr<Line>> lines_;
  Switchboard switchboard_;
  std::mutex mutex_;
  std::condition_variable line_ended_;
  std::set<std::size_t> running_;
  std::vector<std::jthread> threads_;
};

}  // namespace oreflow::core
