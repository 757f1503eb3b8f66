#include "cli/supervise.hpp"

#include <csignal>

#include "cli/progress.hpp"

namespace oreflow::cli {
namespace {

using namespace std::chrono_literals;
using core::Clock;

constexpr auto kTick = 100ms;
constexpr auto kQuietStart = 500ms;      // short runs show no progress
constexpr auto kLogProgressEvery = 30s;  // where there is no terminal
constexpr auto kDrainPatience = 4s;      // without a sample ending
// `timeout` and service managers signal both the process and its group, which is not a second Ctrl-C.
constexpr auto kSameInterrupt = 500ms;

std::atomic<bool> interrupted{false};

void on_interrupts(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

class Supervisor {
 public:
  Supervisor(core::Running& run, Console& console, bool with_progress)
      : run_(run), console_(console), with_progress_(with_progress) {}

  Ending watch() {
    bool ended = false;
    while (!(ended = run_.wait_for(kTick))) {
      const std::vector<core::LineReport> reports = run_.reports();
      announce_failures(reports);
      if (with_progress_) show_progress(reports);
      if (out_of_patience(reports)) break;
    }
    if (!ended) run_.give_up();

    console_.status("");
    const std::vector<core::LineReport> reports = run_.reports();
    for (const core::LineReport& report : reports)
      if (report.samples > 0) console_.print(summary_text(report, elapsed_s()));
    announce_failures(reports);
    if (!ended) leave_at_once(kFailed);
    if (!failed_.empty()) return Ending::failed;
    return stopped_ || interrupted ? Ending::interrupted : Ending::complete;
  }

 private:
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void announce_failures(const std::vector<core::LineReport>& reports) {
    for (const core::LineReport& report : reports)
      if (report.failure && failed_.insert(report.name).second)
        console_.log()(LogLevel::error, report.name + ": " + *report.failure);
  }

  void show_progress(const std::vector<core::LineReport>& reports) {
    if (Clock::now() - start_ < kQuietStart) return;
    if (console_.is_terminal()) return console_.status(progress_text(reports, elapsed_s()));
    if (Clock::now() - logged_ < kLogProgressEvery) return;
    logged_ = Clock::now();
    console_.print(progress_text(reports, elapsed_s()));
  }

  bool out_of_patience(const std::vector<core::LineReport>& reports) {
    std::uint64_t samples = 0;
    for (const core::LineReport& report : reports) samples += report.samples;
    if (std::exchange(samples_, samples) != samples) advanced_ = Clock::now();
    const bool signalled = interrupted.exchange(false);
    if (signalled && !stopped_) {
      stopped_ = advanced_ = Clock::now();
      run_.stop();
      console_.log()(LogLevel::info, "stopping: finishing the samples in flight");
    }
    return stopped_ && (Clock::now() - advanced_ > kDrainPatience ||
                        (signalled && Clock::now() - *stopped_ > kSameInterrupt));
  }

  core::Running& run_;
  Console& console_;
  const bool with_progress_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point logged_ = start_;
  Clock::time_point advanced_ = start_;
  std::optional<Clock::time_point> stopped_;
  std::uint64_t samples_ = 0;
  std::set<std::string> failed_;
};

}  // namespace

Ending supervise(core::Running& run, Console& console) {
  run.start();
  return see_to_the_end(run, console, true);
}

void leave_at_once(ExitStatus status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

Ending see_to_the_end(core::Running& run, Console& console, bool with_progress) {
  on_interrupts([](int /*signal*/) { interrupted = true; });
  const Ending ending = Supervisor(run, console, with_progress).watch();
  if (ending == Ending::complete) on_interrupts(SIG_DFL);
  return ending;
}

}  // namespace oreflow::cli
