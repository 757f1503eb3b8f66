#include <fmt/core.h>

#include "cli/commands.hpp"
#include "expectations/test_file.hpp"
#include "temporary_folder.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;

ExitStatus test_command(const Arguments& arguments, Console& console) {
  if (arguments.names.empty()) throw UsageError("name a YAML file with 'tests:'");
  const core::TemporaryFolder state;
  Installation installation(console, core::StateFolder(state.path()));
  core::RosterRequest request = installation.roster_request(arguments);
  if (!request.model.empty()) request.model = fs::absolute(request.model);
  for (fs::path& folder : request.shipped) folder = fs::absolute(folder);
  const fs::path start = fs::current_path();
  int passed = 0;
  int failed = 0;
  for (const std::string& name : arguments.names) {
    const fs::path path = (start / name).lexically_normal();
    // The file and its recordings move together.
    if (fs::exists(path)) fs::current_path(path.parent_path());
    core::run_test_file(
        path, request, installation.environment, arguments.threads, [&](const core::GraphTestResult& result) {
          ++(result.unmet.empty() ? passed : failed);
          fmt::print("{:6} {}\n", result.unmet.empty() ? "ok" : "FAILED", printable(result.name));
          if (!result.unmet.empty()) fmt::print("{}\n", printable(core::errors_text(result.unmet)));
          std::fflush(stdout);
        });
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 ? kDone : kFailed;
}

const Registered kTest({.name = "test",
                        .operands = "FILE...",
                        .help = "hold a graph's results on recordings against expectations",
                        .group = Group::writing,
                        .shared_options = "model set threads",
                        .run = test_command});

}  // namespace
}  // namespace oreflow::cli
