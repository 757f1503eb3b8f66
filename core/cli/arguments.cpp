#include "cli/arguments.hpp"

#include <fmt/core.h>
#include <tbb/info.h>

#include <boost/program_options.hpp>
#include <oreflow/errors.hpp>
#include <sstream>

#include "cli/command.hpp"

namespace oreflow::cli {
namespace {

namespace options = boost::program_options;

const std::vector<Option> kSharedOptions{
    {"input", "URI", "folder, image, video, table or sim:froth"},
    {"output", "PATH", "where results go; - is standard output"},
    {"model", "DIR", "the model's folder"},
    {"set", "[LINE:]KEY=VALUE", "sets a graph parameter, or node.parameter"},
    {"threads", "N", "nodes running at once (default: one per core)"},
    {"labels", "TABLE",
     "CSV or xlsx whose rows name files, clips or times (default: folder names, or a column of the input)"},
    {"target", "COLUMN", "the column to learn"},
    {"task", "KIND", "classify or regress, for a graph that can do either"},
    {"lag", "DURATION", "from when froth is seen to when it is sampled: 90, 90s, 15min or 2h"},
    {"interval", "DURATION", "length of a composite (default: the usual time between assays)"},
    {"sheet", "NAME", "of the labels' workbook"},
    {"date-order", "ORDER", "dmy or mdy, for labels whose dates do not settle it"},
    {"decimal", "MARK", "point or comma, for labels whose numbers do not settle it"},
    {"time-zone", "ZONE", "of times that name no zone, such as Europe/Oslo (default: this machine's)"},
    {"encoding", "NAME", "of labels in a CSV file that is not Unicode (default: windows-1252)"},
    {"folds", "N", "of the cross-validation (default: the graph's, or 5)"},
    {"split", "KIND", "clip, time or blocks (default: what suits the data)"},
    {"report", "FILE.html", "writes a report"},
    {"json", nullptr, "prints the scores as one JSON object"},
    {"state", "DIR", "the folder for history, logins and control sockets (default: ~/.local/state/oreflow)"},
};

options::options_description options_of(const Command& command) {
  std::vector<Option> all;
  std::istringstream shared(command.shared_options);
  for (std::string name; shared >> name;)
    all.push_back(*std::ranges::find(kSharedOptions, name, &Option::name));
  all.insert(all.end(), command.options.begin(), command.options.end());
  options::options_description own("Options", 110);
  for (const Option& option : all) {
    if (option.value == nullptr)
      own.add_options()(option.name, option.help);
    else
      own.add_options()(option.name, options::value<std::vector<std::string>>()->value_name(option.value),
                        option.help);
  }
  own.add_options()("help,h", "shows this");
  return own;
}

Given read_words(const Command& command, const std::vector<std::string>& words) {
  if (command.passes_words) return {{{"names", words}}};
  options::options_description all = options_of(command);
  std::vector<std::string> known;
  for (const auto& option : all.options()) known.push_back("--" + option->long_name());
  all.add_options()("names", options::value<std::vector<std::string>>());
  options::positional_options_description operands;
  operands.add("names", -1);
  const int style = options::command_line_style::default_style & ~options::command_line_style::allow_guessing;
  try {
    Given given;
    for (const options::option& option :
         options::command_line_parser(words).options(all).positional(operands).style(style).run().options) {
      std::vector<std::string>& values = given.values[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
    return given;
  } catch (const options::unknown_option& error) {
    throw UsageError(error.what() + suggestion(error.get_option_name(), known));
  } catch (const options::error& error) {
    throw UsageError(error.what());
  }
}

core::StudyOptions study_options(const Given& given) {
  core::StudyOptions study{.labels = {.table = given.text("labels"),
                                      .target = given.text("target"),
                                      .lag_s = given.seconds("lag"),
                                      .interval_s = given.seconds("interval"),
                                      .reading = {.sheet = given.text("sheet"),
                                                  .date_order = given.text("date-order"),
                                                  .decimal = given.text("decimal"),
                                                  .time_zone = given.text("time-zone"),
                                                  .encoding = given.text("encoding")}},
                           .folds = given.count("folds", 2, 100)};
  given.choice("date-order", {"dmy", "mdy"});
  given.choice("decimal", {"point", "comma"});
  if (const auto task = given.choice("task", {"classify", "regress"}))
    study.labels.task = static_cast<Task>(*task);
  if (const auto split = given.choice("split", {"auto", "clip", "time", "blocks"}))
    study.split = static_cast<core::Split>(*split);
  for (const char* name : {"interval", "sheet", "date-order", "decimal", "time-zone", "encoding"})
    if (given.has(name) && !given.has("labels") &&
        !(name == std::string_view("interval") && given.text("input").starts_with("history:")))
      throw UsageError(fmt::format(
          "--{} goes with --labels; a table given as --input takes its options through --set", name));
  return study;
}

}  // namespace

Arguments parse_arguments(const std::string& command, const std::vector<std::string>& words) {
  const Given given = read_words(find_command(command), words);
  constexpr int kMost = core::Scheduler::kMaxThreads;
  Arguments arguments{
      .words = words,
      .given = given,
      .names = given.all("names"),
      .threads = given.count("threads", 1, kMost).value_or(std::min(tbb::info::default_concurrency(), kMost)),
      .model = given.text("model"),
      .report = given.text("report"),
      .study = find_command(command).shared_options.find("labels") != std::string::npos
                   ? study_options(given)
                   : core::StudyOptions(),
      .json = given.has("json")};
  arguments.study.threads = arguments.threads;
  for (const std::string key : {"input", "output"})
    if (given.has(key))
      arguments.overrides.push_back({.key = key, .value = Setting::scalar(given.text(key), {"--" + key})});
  for (const std::string& text : given.all("set")) arguments.overrides.push_back(core::Override::parse(text));
  return arguments;
}

std::string options_help(const std::string& command) {
  std::ostringstream text;
  text << options_of(find_command(command));
  return text.str();
}

}  // namespace oreflow::cli
