#include "cli/supervise.hpp"
#include "cli/web.hpp"

namespace oreflow::cli {
namespace {

ExitStatus run_command(const Arguments& arguments, Console& console) {
  Installation installation(console, state_folder(arguments));
  core::Plant plant = installation.check(arguments, true);
  core::Run run(plant, arguments.threads);
  return supervise(run, console) == Ending::failed ? kFailed : kDone;
}

const Registered kRun({.name = "run",
                       .operands = "GRAPH...",
                       .help = "run graphs side by side, one plant line each",
                       .shared_options = "input output model set threads state",
                       .options = web_options(),
                       .run = run_command});

}  // namespace
}  // namespace oreflow::cli
