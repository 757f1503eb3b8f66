#pragma once

#include <shared_mutex>

#include "runtime/switchboard.hpp"
#include "service/attendant.hpp"
#include "service/line_life.hpp"
#include "service/line_plan.hpp"
#include "service/line_status.hpp"

namespace oreflow::core {

// What the lines of one process share.
struct Works {
  Environment& environment;
  int threads;
  Scheduler scheduler{threads};
  Switchboard switchboard;
};

// A line in this process, with its attendants.
class LocalLine final : public LineLife {
 public:
  // Without a folder it has no attendants, and answers nothing.
  LocalLine(CheckedLine checked, std::filesystem::path folder, Works& works);
  ~LocalLine() override;

  void start_source() override { line_.start_source(); }
  void start_rest() override;
  void cancel() override;
  void run() override;
  void stop() override { line_.stop(); }
  void give_up() override;
  LineReport report() const override { return line_.report(); }
  std::optional<std::string> node_busy_for(double seconds) const override;
  bool is_under_way() const override { return report().samples > 0; }
  nlohmann::json ask(const nlohmann::json& request) override;

 private:
  struct Attending {
    const AttendantKind::Description* kind;
    std::unique_ptr<Attendant> attendant;
  };

  void observe(const Slot& slot);
  void leave();

  std::shared_ptr<const LinePlan> plan_;
  Graph graph_;
  Works& works_;
  Line line_;
  Publication publication_;
  LineStatus status_;
  RunningLine running_;
  std::shared_mutex attendants_mutex_;
  std::vector<Attending> attendants_;
  std::once_flag left_;
};

}  // namespace oreflow::core
