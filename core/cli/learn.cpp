// The commands train and eval.
#include <fmt/core.h>

#include <sstream>

#include "batch/job.hpp"
#include "cli/cluster.hpp"
#include "cli/supervise.hpp"
#include "learning/files.hpp"
#include "learning/judge.hpp"
#include "learning/segmentation.hpp"
#include "learning/serving.hpp"
#include "learning/summary.hpp"
#include "report/report.hpp"
#include "tracking/history_archive.hpp"
#include "tracking/settings.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;

std::string input_of(const core::Plan& plan) {
  const core::Candidate& candidate = plan.candidates[0];
  const Setting* uri = candidate.document.nodes.find(candidate.graph.nodes[0].name)->find("uri");
  return uri != nullptr ? uri->text : candidate.graph.nodes[0].type_name;
}

// The LINE of --input history:LINE.
std::optional<std::string> history_line(const Arguments& arguments) {
  constexpr std::string_view kScheme = "history:";
  const std::string input = arguments.given.text("input");
  return input.starts_with(kScheme) ? std::optional(input.substr(kScheme.size())) : std::nullopt;
}

// For a history, the source is checked but never opened. It keeps its default, or else gets any path.
Arguments without_input(Arguments arguments) {
  const auto input = std::ranges::find(arguments.overrides, "input", &core::Override::key);
  core::Errors told_later;
  const bool needs_one = std::ranges::any_of(arguments.names, [&](const std::string& name) {
    const core::Document document = core::load_document(name, graph_folders(), told_later);
    const Setting* declared = document.params.find("input");
    return declared != nullptr &&
           (declared->find("default") == nullptr || declared->find("default")->text.empty());
  });
  if (needs_one)
    input->value.text = "history";
  else
    arguments.overrides.erase(input);
  return arguments;
}

void use_history(const std::string& line, Installation& installation, core::StudyOptions& options) {
  options.input = "history:" + line;
  options.archive = tracking::history_archive(line, installation.environment);
  const double lag_s = tracking::kept_lag_s(installation.environment.state.line(line));
  if (options.labels.lag_s || lag_s == 0) return;
  options.labels.lag_s = lag_s;
  installation.console.print(fmt::format("note: --lag is {} s, as the line has it", lag_s));
}

void set_searches(const std::string& names, core::Document& document) {
  const Setting* given = document.learn.find("tune");
  if (given == nullptr) throw UsageError(fmt::format("--search: '{}' has no `learn.tune`", document.name));
  Setting tune = *given;
  Setting methods = Setting::list({});
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');)
    methods.items.push_back(Setting::scalar(name, {"--search"}));
  tune.set(Setting::scalar("method"), methods);
  document.learn.set(Setting::scalar("tune"), tune);
}

std::vector<core::Document> documents_of(const Arguments& arguments) {
  core::Errors errors;
  std::vector<core::Document> documents = Installation::documents(arguments, errors);
  core::throw_if_any(errors);
  return documents;
}

std::vector<core::Plan> plans_of(const Arguments& arguments, Installation& installation,
                                 const core::Model* model) {
  core::Errors errors;
  std::vector<core::Document> documents = Installation::documents(arguments, errors);
  std::vector<core::Plan> plans;
  plans.reserve(documents.size());
  for (core::Document& document : documents) {
    if (arguments.given.has("search")) set_searches(arguments.given.text("search"), document);
    const bool follows = arguments.study.labels.target.empty() && !plans.empty();
    if (model == nullptr)
      plans.emplace_back(document, installation.environment, errors,
                         follows ? plans[0].target : arguments.study.labels.target);
  }
  core::throw_if_any(errors);
  if (model != nullptr) plans.push_back(core::plan_for(*model, documents[0], installation.environment));
  return plans;
}

// Scored with another lag or interval than it learned with, a good model looks useless.
void label_as_in_training(const core::Model& model, core::StudyOptions& options, Console& console) {
  const core::LabelOptions trained = parse_arguments("train", model.recipe).study.labels;
  const auto inherit = [&](const char* name, std::optional<double>& now_s, std::optional<double> then_s) {
    if (now_s || !then_s) return;
    now_s = then_s;
    console.print(fmt::format("note: --{} is {} s, as in training", name, *then_s));
  };
  inherit("lag", options.labels.lag_s, model.lag_s != 0 ? model.lag_s : trained.lag_s);
  inherit("interval", options.labels.interval_s, trained.interval_s);
  options.labels.task = model.task;
  options.known_classes = model.classes;
  options.needs_every_target = false;
}

// Whatever else a slip of the hand names, such as the labels, is not overwritten.
void check_report(const std::string& report) {
  if (report.empty()) return;
  const std::string extension = core::lower_case(fs::path(report).extension());
  if (extension != ".html" && extension != ".htm") throw UsageError("--report names a file ending in .html");
  core::check_writable_folder(fs::absolute(report).parent_path());
}

auto supervision(Console& console) {
  return [&console](core::Running& run) {
    if (const Ending ending = supervise(run, console); ending != Ending::complete)
      throw std::runtime_error(ending == Ending::interrupted ? "interrupted: nothing was learned"
                                                             : "the data could not be measured");
  };
}

core::Measurer::Spread on_workers(const Arguments& arguments, Installation& installation) {
  return [connect = connector(arguments, installation), &installation](
             core::Graph& graph, const batch::Names& outputs, batch::Assembler::Observer observer) {
    batch::Job job(graph, installation.environment, {connect, "", outputs, std::move(observer)});
    supervision(installation.console)(job);
    return job.reports()[0];
  };
}

core::Study study_of(const Arguments& arguments, Installation& installation, const core::Model* model) {
  const std::optional<std::string> line = history_line(arguments);
  std::vector<core::Plan> plans = plans_of(line ? without_input(arguments) : arguments, installation, model);
  core::StudyOptions options = arguments.study;
  options.input = input_of(plans[0]);
  if (model != nullptr) label_as_in_training(*model, options, installation.console);
  if (arguments.given.has("nats")) options.spread = on_workers(arguments, installation);
  if (line) use_history(*line, installation, options);
  return {std::move(plans), options, installation.environment, supervision(installation.console)};
}

template <class Verdict>
void publish(const Verdict& evaluation, const Arguments& arguments, Console& console) {
  if (arguments.json) console.print(core::summary_text(evaluation));
  fmt::print("{}\n", arguments.json ? core::summary_json(evaluation) : core::summary_text(evaluation));
  if (arguments.report.empty()) return;
  core::replace_file(fs::absolute(arguments.report), core::html_report(evaluation));
  console.print("report: " + arguments.report);
}

// Freeing a million records one by one takes a tenth of the command's time, and the process is about to end.
void keep_measurements_until_exit(const core::Study& study) {
  static auto* const kept = new std::vector<std::shared_ptr<core::Measurer>>;
  kept->push_back(study.measurer);
}

ExitStatus train_command(const Arguments& arguments, Console& console);

ExitStatus refit(const Arguments& arguments, Console& console) {
  if (!arguments.names.empty() || !arguments.overrides.empty())
    throw UsageError("--refit takes its graph and data from the model");
  const core::Model model = core::load_model(arguments.model);
  Arguments recipe = parse_arguments("train", model.recipe);
  recipe.model = fs::absolute(arguments.model);
  recipe.report = arguments.report.empty() ? "" : fs::absolute(arguments.report).string();
  recipe.json = arguments.json;
  // The workers of that time may be gone.
  const auto names_servers = [](const auto& option) { return option.first.starts_with("nats"); };
  std::erase_if(recipe.given.values, names_servers);
  std::ranges::copy_if(arguments.given.values, std::inserter(recipe.given.values, recipe.given.values.end()),
                       names_servers);
  recipe.study.threads = arguments.threads;
  std::error_code error;
  if (fs::current_path(model.directory, error); error)
    throw std::runtime_error(
        fmt::format("the model was trained in {}: {}", model.directory, error.message()));
  return train_command(recipe, console);
}

ExitStatus train_command(const Arguments& arguments, Console& console) {
  if (arguments.model.empty()) throw UsageError("say with --model DIR where the model goes");
  if (arguments.given.has("refit")) return refit(arguments, console);
  if (arguments.names.size() > 1) throw UsageError("train takes one graph; eval compares several");
  core::check_writable_folder(arguments.model);
  check_report(arguments.report);
  Installation installation(console, state_folder(arguments));
  core::Study study = study_of(arguments, installation, nullptr);
  keep_measurements_until_exit(study);
  console.status("fitting and cross-validating ...");
  const core::Evaluation evaluation =
      core::cross_validated(study, {.report = !arguments.report.empty(), .model = true});
  core::Model model = core::trained(study, evaluation);
  console.status("");
  model.input =
      fs::exists(study.options.input) ? fs::canonical(study.options.input).string() : study.options.input;
  model.directory = fs::current_path();
  model.recipe = arguments.words;
  core::save_model(model, arguments.model);
  publish(evaluation, arguments, console);
  console.print("model: " + arguments.model);
  return kDone;
}

bool scores_segmenters(const Arguments& arguments, core::Registry& registry) {
  std::error_code absent;
  const bool has_images = fs::is_directory(arguments.study.labels.table, absent);
  core::Errors told_later;
  const std::vector<core::Document> documents = Installation::documents(arguments, told_later);
  const auto qualifies = [&](const core::Document& document) {
    return core::is_scored_as_segmenter(document, has_images, registry);
  };
  return arguments.model.empty() && !history_line(arguments) && std::ranges::any_of(documents, qualifies);
}

ExitStatus rank_segmenters(Arguments arguments, Installation& installation) {
  if (arguments.given.has("nats")) throw UsageError("segmenters are scored on one machine: leave out --nats");
  std::string labels = arguments.study.labels.table;
  if (arguments.given.has("input")) {
    const core::LabelledFrames found = core::labelled_frames(arguments.given.text("input"));
    std::ranges::find(arguments.overrides, "input", &core::Override::key)->value.text = found.frames;
    if (labels.empty()) labels = found.labels;
  }
  std::vector<core::SegmenterVerdict> verdicts;
  for (const core::Document& document : documents_of(arguments))
    verdicts.push_back(core::score_segmenter(document, labels, installation.environment, arguments.threads,
                                             supervision(installation.console)));
  std::ranges::stable_sort(verdicts, std::greater(), &core::SegmenterVerdict::ap);
  publish(verdicts, arguments, installation.console);
  return kDone;
}

ExitStatus eval_command(const Arguments& arguments, Console& console) {
  if (!arguments.model.empty() && arguments.names.size() > 1) throw UsageError("--model goes with one graph");
  const std::optional<core::Model> model =
      arguments.model.empty()
          ? std::nullopt
          : std::optional(core::load_model(arguments.model).about(arguments.study.labels.target));
  check_report(arguments.report);
  Installation installation(console, state_folder(arguments));
  if (scores_segmenters(arguments, installation.registry)) return rank_segmenters(arguments, installation);
  core::Study study = study_of(arguments, installation, model ? &*model : nullptr);
  keep_measurements_until_exit(study);
  const bool for_report = !arguments.report.empty();
  console.status("scoring ...");
  const core::Evaluation evaluation =
      model ? core::model_scored(study, *model, for_report)
            : core::cross_validated(study, {.report = for_report, .every_search = true});
  console.status("");
  publish(evaluation, arguments, console);
  return kDone;
}

constexpr const char* kLearningOptions =
    "input model set threads labels target task lag interval sheet date-order decimal time-zone encoding "
    "folds split report json state";
constexpr Option kSearch{"search", "METHODS",
                         "for learn.tune: sparrow, genetic or swarm; eval compares several, between commas"};
const Registered kTrain({.name = "train",
                         .operands = "GRAPH",
                         .help = "score a graph on labelled data, then fit it and save the model",
                         .shared_options = kLearningOptions,
                         .options = with_cluster_options(
                             {kSearch, {"refit", nullptr, "trains --model again from its own recipe"}}),
                         .run = train_command});
const Registered kEval(
    {.name = "eval",
     .operands = "GRAPH...",
     .help = "rank graphs by cross-validation, score a saved model, or score segmenters against label images",
     .shared_options = kLearningOptions,
     .options = with_cluster_options({kSearch}),
     .run = eval_command});

}  // namespace
}  // namespace oreflow::cli
