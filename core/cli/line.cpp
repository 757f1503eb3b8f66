// The child process of a line with `own_process: true`.
#include <sys/prctl.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>

#include "cli/supervise.hpp"
#include "service/child_order.hpp"
#include "service/plant_service.hpp"

namespace oreflow::cli {
namespace {

ExitStatus run_line(core::CheckedLine line, const core::ChildOrder& order, Installation& installation,
                    core::Channel& parent) {
  installation.environment.state.adopt_line(order.draft.spec.name, order.folder);
  std::vector<core::CheckedLine> lines;
  lines.push_back(std::move(line));
  core::PlantService plant({}, std::move(lines), installation.environment, order.threads,
                           {.in_child = true, .earlier_failure = order.earlier_failure});
  plant.start();
  parent.send({{"started", true}});
  // The parent closes to stop it, and by dying. As a signal, that also starts the wait for stuck nodes.
  static std::atomic<bool> dismissed{false};
  std::thread([] {
    for (char byte = 0; ::read(STDIN_FILENO, &byte, 1) > 0;) {
    }
    dismissed = true;
    kill(getpid(), SIGTERM);
  }).detach();

  const Ending ending = see_to_the_end(plant, installation.console, false);
  if (ending == Ending::failed)
    parent.send({{"failure", plant.reports().at(0).failure.value_or("it failed")}});
  if (ending == Ending::interrupted && !dismissed) parent.send({{"failure", "its process was told to stop"}});
  const ExitStatus status = ending == Ending::failed ? kFailed : kDone;
  if (plant.is_held()) leave_at_once(status);
  return status;
}

ExitStatus line_command(const Arguments& /*arguments*/, Console& console) {
  prctl(PR_SET_NAME, "oreflow-line");
  core::Channel parent(Descriptor(dup(STDIN_FILENO), "standard input"));
  const std::optional<nlohmann::json> message = parent.receive();
  if (!message)
    throw UsageError("`oreflow line` is started by `oreflow run`, for a line with its own process");
  const core::ChildOrder order = core::order_from(*message);

  Installation installation(console, core::StateFolder(order.state));
  core::Errors errors;
  core::LineChecker checker(installation.environment, order.job != core::ChildOrder::Job::check);
  std::vector<core::CheckedLine> alone;
  alone.push_back(checker.check(order.draft, errors));
  for (const core::GraphNode& node : alone[0].graph.nodes)
    if (!node.setup.subscriptions.empty())
      errors.emplace_back(node.where,
                          "a line with its own process cannot follow another: join the two over MQTT");
  checker.check_together(alone, true, errors);
  if (order.job != core::ChildOrder::Job::run) {
    parent.send(core::outline_json(alone[0].graph, errors), true);
    return kDone;
  }
  try {
    if (!errors.empty()) throw std::runtime_error(core::errors_text(errors));
    return run_line(std::move(alone[0]), order, installation, parent);
  } catch (...) {
    parent.send({{"failure", current_error()}});
    return kFailed;
  }
}

const Registered kLine({.name = "line", .operands = "NAME", .passes_words = true, .run = line_command});

}  // namespace
}  // namespace oreflow::cli
