#include "batch/worker.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <oreflow/descriptor.hpp>

#include "cli/cluster.hpp"

namespace oreflow::cli {
namespace {

constexpr double kStuckAfterS = 120;

std::atomic<bool> interrupted{false};
std::atomic<pid_t> child{0};

// A graph may leave these to the command line, and a worker uses neither.
Arguments with_placeholders(Arguments arguments) {
  core::Errors told_later;
  const core::Document document = core::load_document(arguments.names[0], graph_folders(), told_later);
  for (const char* key : {"input", "output"})
    if (const Setting* declared = document.params.find(key);
        declared != nullptr && declared->find("default") == nullptr)
      arguments.overrides.insert(arguments.overrides.begin(), {.key = key, .value = Setting::scalar(key)});
  return arguments;
}

ExitStatus work(const Arguments& arguments, Console& console) {
  Installation installation(console);
  const batch::Worker::Options options{connector(arguments, installation), arguments.given.text("input"),
                                       arguments.threads,
                                       arguments.given.seconds("stuck-after").value_or(kStuckAfterS)};
  batch::Worker worker(
      batch::shares_of(installation.check(with_placeholders(arguments), false)[0], installation.environment),
      installation.environment, options);
  std::stop_source stop;
  const std::jthread watch([&](const std::stop_token& ended) {
    while (pause_for(0.25, ended))
      if (interrupted) stop.request_stop();
  });
  worker.run(stop.get_token());
  return kDone;
}

// The work is done in a child, so that a clip which crashes it costs an attempt and not a worker.
ExitStatus worker_command(const Arguments& arguments, Console& console) {
  require_one_graph(arguments);
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int /*signal*/) {
      // A second one does not wait for the clip.
      if (const bool again = interrupted.exchange(true); child > 0) kill(child, again ? SIGKILL : SIGTERM);
    });
  for (const pid_t parent = getpid(); !interrupted; sleep(1)) {
    child = fork();
    if (child < 0) throw system_failure("fork");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      return getppid() == parent ? work(arguments, console) : kFailed;
    }
    int status = 0;
    waitpid(child, &status, 0);
    child = 0;
    if (WIFEXITED(status)) return static_cast<ExitStatus>(WEXITSTATUS(status));
    if (interrupted) break;
    console.log()(LogLevel::error,
                  std::string("the worker starts again, after: ") + strsignal(WTERMSIG(status)));
  }
  return kDone;
}

const Registered kWorker(
    {.name = "worker",
     .operands = "GRAPH",
     .help = "measure clips for batch, train and eval of that graph",
     .group = Group::machines,
     .shared_options = "model set threads",
     .options = with_cluster_options(
         {{"input", "PATH", "where this machine has the archive (default: where the job has it)"},
          {"stuck-after", "DURATION", "without a sample, after which a clip is given up (default: 2min)"}}),
     .run = worker_command});

}  // namespace
}  // namespace oreflow::cli
