#include <fmt/core.h>
#include <malloc.h>
#include <tbb/info.h>

#include <boost/program_options.hpp>
#include <csignal>
#include <iostream>
#include <opencv2/core/utility.hpp>
#include <oreflow/errors.hpp>

#include "cli/commands.hpp"
#include "runtime/scheduler.hpp"

namespace oreflow::cli {
namespace {

namespace options = boost::program_options;

struct Command {
  std::string name;
  std::string operands;
  std::string help;
  std::vector<std::string> options;
  ExitStatus (*run)(const Arguments&, Console&);
};

const std::vector<Command> kCommands{
    {"run",
     "GRAPH...",
     "run graphs side by side, one plant line each",
     {"input", "output", "set", "threads"},
     run_command},
    {"check",
     "GRAPH...",
     "list every error in the graphs, and run nothing",
     {"input", "output", "set"},
     check_command},
    {"nodes",
     "[TYPE]",
     "list the node types, or the ports, parameters and columns of one",
     {"markdown"},
     nodes_command},
};

options::options_description options_of(const Command& command) {
  const auto text = [](const char* name) { return options::value<std::string>()->value_name(name); };
  options::options_description all;
  all.add_options()                                                                            //
      ("input", text("URI"), "folder, image, video or sim:froth; sets the parameter 'input'")  //
      ("output", text("PATH"), "sets the parameter 'output'; - is standard output")            //
      ("set", options::value<std::vector<std::string>>()->value_name("[LINE:]KEY=VALUE"),
       "sets a graph parameter, or node.parameter")                                                         //
      ("threads", options::value<int>()->value_name("N"), "nodes running at once (default: one per core)")  //
      ("markdown", "write the reference page");
  options::options_description own("Options", 100);
  for (const auto& option : all.options())
    if (std::ranges::count(command.options, option->long_name()) > 0) own.add(option);
  own.add_options()("help,h", "show this");
  return own;
}

std::string usage() {
  std::string text = "oreflow measures flotation froth from cameras and recordings.\n\nUsage:\n";
  for (const Command& command : kCommands)
    text += fmt::format("  oreflow {:16} {}\n", command.name + " " + command.operands, command.help);
  text += "  oreflow COMMAND --help, oreflow --version\n\nGRAPH is a YAML file, or a shipped graph:";
  for (const std::string& name : core::shipped_graphs(graph_folders())) text += " " + name;
  return text + "\nTry: oreflow run monitor --input sim:froth --output froth.csv";
}

Arguments arguments_from(const options::variables_map& given) {
  Arguments arguments{.markdown = given.count("markdown") > 0};
  if (given.count("names") > 0) arguments.names = given["names"].as<std::vector<std::string>>();
  for (const std::string key : {"input", "output"}) {
    if (given.count(key) == 0) continue;
    const auto& value = given[key].as<std::string>();
    if (value.empty()) throw UsageError("--" + key + " is empty");
    arguments.overrides.push_back({.key = key, .value = Setting::scalar(value, {"--" + key})});
  }
  if (given.count("set") > 0)
    for (const std::string& text : given["set"].as<std::vector<std::string>>())
      arguments.overrides.push_back(core::Override::parse(text));
  constexpr int kMost = core::Scheduler::kMaxThreads;
  arguments.threads = given.count("threads") > 0 ? given["threads"].as<int>()
                                                 : std::min(tbb::info::default_concurrency(), kMost);
  if (arguments.threads < 1 || arguments.threads > kMost)
    throw UsageError(fmt::format("--threads must be from 1 to {}", kMost));
  return arguments;
}

ExitStatus run(const Command& command, const std::vector<std::string>& words, Console& console) {
  const options::options_description shown = options_of(command);
  options::options_description all;
  all.add(shown).add_options()("names", options::value<std::vector<std::string>>());
  options::positional_options_description operands;
  operands.add("names", -1);
  options::variables_map given;
  try {
    const int style =
        options::command_line_style::default_style & ~options::command_line_style::allow_guessing;
    options::store(options::command_line_parser(words).options(all).positional(operands).style(style).run(),
                   given);
  } catch (const options::unknown_option& error) {
    std::vector<std::string> known;
    for (const std::string& name : command.options) known.push_back("--" + name);
    throw UsageError(error.what() + suggestion(error.get_option_name(), known));
  } catch (const options::error& error) {
    throw UsageError(error.what());
  }
  if (given.count("help") == 0) return command.run(arguments_from(given), console);
  std::cout << fmt::format("Usage: oreflow {} {} [OPTIONS]\n  {}\n\n", command.name, command.operands,
                           command.help)
            << shown;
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
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (command.name == first) return run(command, {words.begin() + 1, words.end()}, console);
    names.push_back(command.name);
  }
  throw UsageError(fmt::format("unknown command '{}'{}", first, suggestion(first, names)));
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
    return cli::dispatch({argv + 1, argv + argc}, console);
  } catch (const SettingError& error) {
    console.print(error.where.text() + ": error: " + error.what());
    return cli::kWrongUsage;
  } catch (const cli::UsageError& error) {
    if (*error.what() != '\0') console.log()(LogLevel::error, error.what());
    return cli::kWrongUsage;
  } catch (...) {
    console.log()(LogLevel::error, current_error());
    return cli::kFailed;
  }
}
