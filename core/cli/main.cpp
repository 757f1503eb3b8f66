#include <fmt/core.h>
#include <malloc.h>

#include <csignal>
#include <cstring>
#include <opencv2/core/utility.hpp>
#include <oreflow/errors.hpp>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

std::string usage() {
  std::string text = "oreflow measures flotation froth from cameras and recordings.\n";
  constexpr std::array kHeadings{"Measuring and learning", "A running plant", "Writing graphs and plugins",
                                 "Several machines"};
  std::optional<Group> group;
  for (const Command& command : commands()) {
    if (command.help.empty()) continue;
    if (std::exchange(group, command.group) != command.group)
      text += fmt::format("\n{}:\n", kHeadings.at(static_cast<std::size_t>(command.group)));
    text += fmt::format("  oreflow {:22} {}\n", command.name + " " + command.operands, command.help);
  }
  text += "\n  oreflow COMMAND --help, oreflow --version\n\nGRAPH is a YAML file, or a shipped graph:";
  std::string method;
  for (const std::string& name : core::shipped_graphs(graph_folders()))
    if (!name.starts_with(method + "-")) text += "\n  " + (method = name);
  return text +
         "\nA method's baselines add a word, as in reagent-state-svm.\n\nTry: oreflow run monitor --input "
         "sim:froth --output froth.csv";
}

ExitStatus run(const Command& command, const std::vector<std::string>& words, Console& console) {
  const Arguments arguments = parse_arguments(command.name, words);
  if (!arguments.given.has("help")) return command.run(arguments, console);
  fmt::print("Usage: oreflow {} {} [OPTIONS]\n  {}\n\n{}", command.name, command.operands, command.help,
             options_help(command.name));
  return kDone;
}

ExitStatus dispatch(const std::vector<std::string>& words, Console& console) {
  if (words.empty()) {
    console.print(usage());
    return kWrongUsage;
  }
  const std::string& first = words[0];
  if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
    fmt::print("{}\n", first == "--version" ? "oreflow " OREFLOW_VERSION : usage());
    return kDone;
  }
  return run(find_command(first), {words.begin() + 1, words.end()}, console);
}

void tune_process() {
  // Frames are the unit of parallel work.
  cv::setNumThreads(0);
  // Freed pictures stay with the allocator: mapping their pages anew costs more than measuring them.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  // A closed pipe or a file past its size limit is a write error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace
}  // namespace oreflow::cli

int main(int argc, char** argv) {
  using namespace oreflow;
  cli::Console console;
  try {
    cli::tune_process();
    const cli::ExitStatus status = cli::dispatch({argv + 1, argv + argc}, console);
    if (std::fflush(stdout) != 0)
      throw std::runtime_error(std::string("cannot write standard output: ") + std::strerror(errno));
    return status;
  } catch (const core::GraphErrors& graphs) {
    for (const SettingError& error : graphs.errors)
      console.print(error.where.text() + ": error: " + error.what());
    return cli::kWrongUsage;
  } catch (const SettingError& error) {
    console.print(error.where.text() + ": error: " + error.what());
    return cli::kWrongUsage;
  } catch (const cli::UsageError& error) {
    console.log()(LogLevel::error, error.what());
    return cli::kWrongUsage;
  } catch (...) {
    console.log()(LogLevel::error, current_error());
    return cli::kFailed;
  }
}
