#include "cli/supervise.hpp"

namespace oreflow::cli {

ExitStatus run_command(const Arguments& arguments, Console& console) {
  Installation installation(console);
  core::Plant plant = installation.check(arguments, true);
  core::Run run(plant, arguments.threads);
  return supervise(run, console) == Ending::failed ? kFailed : kDone;
}

}  // namespace oreflow::cli
