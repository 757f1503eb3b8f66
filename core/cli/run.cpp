#include <semaphore.h>

#include <algorithm>
#include <csignal>
#include <oreflow/errors.hpp>

#include "cli/supervise.hpp"
#include "cli/web.hpp"
#include "service/plant_service.hpp"

namespace oreflow::cli {
namespace {

sem_t hangups;

void count_hangups() {
  sem_init(&hangups, 0, 0);
  std::signal(SIGHUP, [](int /*signal*/) { sem_post(&hangups); });
}

// A closed terminal must not cost rows, nor leave a PLC told that control is healthy. `nohup` still holds.
void stop_on_hangup() {
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, [](int /*signal*/) { raise(SIGTERM); });
}

// On a thread of its own, so that a slow reload does not keep Ctrl-C waiting.
std::jthread reload_on_hangups(core::PlantService& plant, Console& console) {
  return std::jthread([&plant, &console](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [] { sem_post(&hangups); });
    while (!stop.stop_requested()) {
      if (sem_wait(&hangups) != 0 || stop.stop_requested()) continue;
      try {
        plant.reload();
      } catch (...) {
        console.log()(LogLevel::error, "nothing was reloaded: " + current_error());
      }
    }
  });
}

ExitStatus run_command(const Arguments& arguments, Console& console) {
  Installation installation(console, state_folder(arguments));
  const core::RosterRequest request = installation.roster_request(arguments);
  core::Roster roster = core::read_roster(request);
  const bool plant_file = roster.of_plant_file;
  plant_file ? count_hangups() : stop_on_hangup();
  // Named, even if it is the default: one plant must not run twice.
  if (plant_file) installation.environment.state = core::StateFolder(request.state.root());
  core::PlantService plant(request, installation.check(std::move(roster), arguments, true),
                           installation.environment, arguments.threads);
  const std::shared_ptr<void> web = serve_web(arguments, plant, console);
  plant.start();
  const std::jthread reloading = plant_file ? reload_on_hangups(plant, console) : std::jthread();
  // A count of samples would clutter a service's log, and leaves out the lines of other processes.
  const bool with_progress =
      !plant_file ||
      (console.is_terminal() && std::ranges::none_of(plant.lines(), &core::LineSpec::own_process));
  const ExitStatus status = see_to_the_end(plant, console, with_progress) == Ending::failed ? kFailed : kDone;
  if (plant.is_held()) leave_at_once(status);
  return status;
}

const Registered kRun({.name = "run",
                       .operands = "GRAPH...",
                       .help = "run graphs side by side, one plant line each, or a plant file",
                       .shared_options = "input output model set threads state",
                       .options = web_options(),
                       .run = run_command});

}  // namespace
}  // namespace oreflow::cli
