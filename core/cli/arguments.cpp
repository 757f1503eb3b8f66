#include "cli/arguments.hpp"

#include <fmt/core.h>
#include <tbb/info.h>

#include <boost/program_options.hpp>
#include <sstream>

namespace oreflow::cli {
namespace {

namespace options = boost::program_options;

struct Option {
  const char* name;
  const char* value;  // null for a switch
  std::string commands;
  const char* help;
};

const std::vector<Option> kOptions{
    {"input", "URI", "run check train eval", "folder, image, video, table or sim:froth"},
    {"output", "PATH", "run check", "where results go; - is standard output"},
    {"model", "DIR", "run check train eval", "the model's folder"},
    {"set", "[LINE:]KEY=VALUE", "run check train eval", "sets a graph parameter, or node.parameter"},
    {"threads", "N", "run train eval", "nodes running at once (default: one per core)"},
    {"labels", "TABLE", "train eval",
     "CSV or xlsx whose rows name files, clips or times (default: folder names, or a column of the input)"},
    {"target", "COLUMN", "train eval", "the column to learn"},
    {"task", "KIND", "train eval", "classify or regress, for a graph that can do either"},
    {"lag", "DURATION", "train eval", "from when froth is seen to when it is sampled: 90, 90s, 15min or 2h"},
    {"interval", "DURATION", "train eval", "length of a composite (default: the usual time between assays)"},
    {"sheet", "NAME", "train eval", "of the labels' workbook"},
    {"date-order", "ORDER", "train eval", "dmy or mdy, for labels whose dates do not settle it"},
    {"decimal", "MARK", "train eval", "point or comma, for labels whose numbers do not settle it"},
    {"time-zone", "ZONE", "train eval",
     "of the labels' times, such as Europe/Oslo (default: this machine's)"},
    {"encoding", "NAME", "train eval", "of labels in a CSV file that is not Unicode (default: windows-1252)"},
    {"folds", "N", "train eval", "of the cross-validation (default: the graph's, or 5)"},
    {"split", "KIND", "train eval", "clip, time or blocks (default: what suits the data)"},
    {"report", "FILE.html", "train eval", "writes a report"},
    {"json", nullptr, "train eval", "prints the scores as one JSON object"},
    {"refit", nullptr, "train", "trains --model again from its own recipe"},
    {"markdown", nullptr, "nodes", "writes the reference page"},
};

options::options_description options_of(const std::string& command) {
  options::options_description own("Options", 110);
  for (const Option& option : kOptions) {
    if (option.commands.find(command) == std::string::npos) continue;
    if (option.value == nullptr)
      own.add_options()(option.name, option.help);
    else
      own.add_options()(option.name, options::value<std::vector<std::string>>()->value_name(option.value),
                        option.help);
  }
  own.add_options()("help,h", "shows this");
  return own;
}

class Given {
 public:
  Given(const std::string& command, const std::vector<std::string>& words) {
    options::options_description all = options_of(command);
    std::vector<std::string> known;
    for (const auto& option : all.options()) known.push_back("--" + option->long_name());
    all.add_options()("names", options::value<std::vector<std::string>>());
    options::positional_options_description operands;
    operands.add("names", -1);
    try {
      const int style =
          options::command_line_style::default_style & ~options::command_line_style::allow_guessing;
      options::store(options::command_line_parser(words).options(all).positional(operands).style(style).run(),
                     values_);
    } catch (const options::unknown_option& error) {
      throw UsageError(error.what() + suggestion(error.get_option_name(), known));
    } catch (const options::error& error) {
      throw UsageError(error.what());
    }
  }

  bool has(const std::string& name) const { return values_.count(name) > 0; }
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_[name].as<std::vector<std::string>>() : std::vector<std::string>();
  }

  std::string text(const std::string& name) const {
    const std::vector<std::string> texts = all(name);
    if (texts.size() > 1) throw UsageError(fmt::format("--{} is given twice", name));
    if (has(name) && texts[0].empty()) throw UsageError(fmt::format("--{} is empty", name));
    return has(name) ? texts[0] : "";
  }

  std::optional<int> count(const std::string& name, int least, int most) const {
    if (!has(name)) return std::nullopt;
    int number = 0;
    read(Setting::scalar(text(name), {"--" + name}), number);
    if (number < least || number > most)
      throw UsageError(fmt::format("--{} must be from {} to {}", name, least, most));
    return number;
  }

  std::optional<double> seconds(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const std::map<std::string, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const std::string written = text(name);
    const std::size_t digits = std::min(written.find_first_not_of("0123456789."), written.size());
    if (digits == 0 || !units.contains(written.substr(digits)))
      throw UsageError(fmt::format("--{} takes a duration, such as 90s, 15min or 2h", name));
    double number = 0;
    read(Setting::scalar(written.substr(0, digits), {"--" + name}), number);
    return number * units.at(written.substr(digits));
  }

  // The position of the word among the choices.
  std::optional<std::size_t> choice(const std::string& name, const std::vector<std::string>& choices) const {
    if (!has(name)) return std::nullopt;
    const std::size_t position = std::ranges::find(choices, text(name)) - choices.begin();
    if (position == choices.size())
      throw UsageError(
          fmt::format("--{}: unknown '{}'{}", name, text(name), suggestion(text(name), choices)));
    return position;
  }

 private:
  options::variables_map values_;
};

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
    if (given.has(name) && !given.has("labels"))
      throw UsageError(fmt::format(
          "--{} goes with --labels; a table given as --input takes its options through --set", name));
  return study;
}

}  // namespace

Arguments parse_arguments(const std::string& command, const std::vector<std::string>& words) {
  const Given given(command, words);
  constexpr int kMost = core::Scheduler::kMaxThreads;
  Arguments arguments{
      .words = words,
      .names = given.all("names"),
      .threads = given.count("threads", 1, kMost).value_or(std::min(tbb::info::default_concurrency(), kMost)),
      .model = given.text("model"),
      .report = given.text("report"),
      .study = study_options(given),
      .json = given.has("json"),
      .refit = given.has("refit"),
      .markdown = given.has("markdown"),
      .help = given.has("help")};
  arguments.study.threads = arguments.threads;
  for (const std::string key : {"input", "output"})
    if (given.has(key))
      arguments.overrides.push_back({.key = key, .value = Setting::scalar(given.text(key), {"--" + key})});
  for (const std::string& text : given.all("set")) arguments.overrides.push_back(core::Override::parse(text));
  return arguments;
}

std::string options_help(const std::string& command) {
  std::ostringstream text;
  text << options_of(command);
  return text.str();
}

}  // namespace oreflow::cli
