#include <fmt/format.h>

#include <csignal>
#include <oreflow/errors.hpp>
#include <oreflow/simulator.hpp>
#include <oreflow/waiting.hpp>
#include <thread>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

const std::string kPrefix = "simulate.";

std::atomic<bool> interrupted{false};

void run_until_interrupted(Simulator& simulator, const std::vector<std::string>& words) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { interrupted = true; });
  std::stop_source stop;
  const std::jthread watch([&](const std::stop_token& ended) {
    while (pause_for(0.1, ended))
      if (interrupted) stop.request_stop();
  });
  try {
    simulator.run(words, stop.get_token());
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

ExitStatus simulate_command(const Arguments& arguments, Console& console) {
  Installation installation(console);
  core::Registry& registry = installation.registry;
  std::vector<std::string> names;
  for (const std::string& name : registry.names(Simulator::kInterface))
    if (name.starts_with(kPrefix)) names.push_back(name.substr(kPrefix.size()));
  if (arguments.names.empty()) throw UsageError(fmt::format("name a plant: {}", fmt::join(names, ", ")));

  const std::string& name = arguments.names[0];
  if (name == "--help" || name == "-h") {
    fmt::print("Usage: oreflow simulate NAME [OPTIONS], oreflow simulate NAME --help\n\n");
    for (const std::string& one : names)
      fmt::print("  {:10}{}\n", one, registry.entry(Simulator::kInterface, kPrefix + one).help);
    return kDone;
  }
  const std::unique_ptr<Service> service(
      static_cast<Service*>(registry.create(Simulator::kInterface, kPrefix + name)));
  if (!service) throw UsageError(fmt::format("unknown plant '{}'{}", name, suggestion(name, names)));
  run_until_interrupted(static_cast<Simulator&>(*service),
                        {arguments.names.begin() + 1, arguments.names.end()});
  return kDone;
}

const Registered kSimulate({.name = "simulate",
                            .operands = "NAME",
                            .help = "serve a simulated plant, with a PLC and a camera, to try control on",
                            .group = Group::plant,
                            .passes_words = true,
                            .run = simulate_command});

}  // namespace
}  // namespace oreflow::cli
