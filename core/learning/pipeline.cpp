#include "learning/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/huge_pages.hpp>

#include "learning/features.hpp"
#include "learning/record_step.hpp"

namespace oreflow::core {
namespace {

std::size_t position_of(const Columns& columns, std::string_view name) {
  return std::ranges::find(columns, name, &ColumnInfo::name) - columns.begin();
}

// A fold may lack a class, and a dataset has only classes with rows.
void renumber_classes(const std::vector<std::string>& classes, Dataset& data) {
  std::vector<int> positions(classes.size(), Dataset::kUnlabelled);
  for (const int label : data.labels)
    if (label != Dataset::kUnlabelled) positions[label] = 0;
  for (std::size_t label = 0; label < classes.size(); ++label) {
    if (positions[label] == Dataset::kUnlabelled) continue;
    positions[label] = static_cast<int>(data.classes.size());
    data.classes.push_back(classes[label]);
  }
  for (int& label : data.labels) label = label == Dataset::kUnlabelled ? label : positions[label];
}

bool is_usable(const Reading& reading) { return reading.record && reading.verdict.quality != Quality::bad; }

std::vector<const Record*> usable_records(const RecordInput& input) {
  std::vector<const Record*> records;
  records.reserve(input.rows().size());
  for (std::size_t i = 0; i < input.rows().size(); ++i)
    if (is_usable(input[i])) records.push_back(input[i].record.get());
  if (records.size() < 2) throw std::runtime_error("too few usable rows are left to learn from");
  return records;
}

// A number, or the position of a class.
double number_of(const Cell& answer, const Labels& labels) {
  const std::string* name = answer.text();
  if ((name != nullptr) != (labels.task == Task::classification))
    throw std::runtime_error("the predictor's answer is not of the kind that it learned");
  if (name == nullptr) return answer.number().value();
  const auto same = std::ranges::find(labels.classes, *name);
  const double position = same != labels.classes.end() ? static_cast<double>(same - labels.classes.begin())
                                                       : labels.position_of(*name);
  if (position == static_cast<double>(labels.classes.size()))
    throw std::runtime_error(fmt::format("the predictor gives '{}', which is none of its classes", *name));
  return position;
}

std::runtime_error failure_of(const Graph& graph, std::size_t node) {
  return std::runtime_error(fmt::format("{}/{}: {}", graph.name, graph.nodes[node].name, current_error()));
}

}  // namespace

Pipeline::Pipeline(const Candidate& candidate, std::shared_ptr<const Measured> measured, const Labels& labels,
                   std::set<std::string> withheld)
    : candidate_(candidate), measured_(std::move(measured)), labels_(labels), withheld_(std::move(withheld)) {
  for (const std::size_t node : candidate.learning)
    for (const Port port : candidate.graph.nodes[node].edges[0])
      if (const auto track = measured_->tracks.find(candidate.address(port));
          track != measured_->tracks.end())
        sources_.push_back(&track->second);
}

bool Pipeline::keeps_state() const {
  return std::ranges::any_of(candidate_.learning,
                             [&](std::size_t node) { return candidate_.graph.nodes[node].stateful(); });
}

bool Pipeline::can_use(std::size_t row) const {
  return std::ranges::all_of(sources_, [&](const Track* track) { return is_usable(track->readings[row]); });
}

std::string Pipeline::unusable_because(std::size_t row) const {
  for (const Track* track : sources_)
    if (const Verdict& verdict = track->readings[row].verdict; verdict.quality == Quality::bad)
      return "bad: " + verdict.reason;
  return "skipped by sampling, or by a window not yet full";
}

RecordInput Pipeline::input_of(std::size_t node, const Outputs& outputs, const Rows& rows) const {
  std::vector<RecordInput::Edge> edges;
  for (const Port port : candidate_.graph.nodes[node].edges[0]) {
    const bool measured = !outputs.contains(port.node);
    edges.push_back(
        {measured ? &measured_->tracks.at(candidate_.address(port)) : &outputs.at(port.node), measured});
  }
  return {edges, rows};
}

Dataset Pipeline::dataset(const RecordInput& input, const std::vector<int>* parts) const {
  const std::vector<const Record*> records = usable_records(input);
  Rows rows;
  rows.reserve(records.size());
  for (std::size_t i = 0; i < input.rows().size(); ++i)
    if (records.size() == input.rows().size() || is_usable(input[i])) rows.push_back(input.rows()[i]);
  const auto by_row = [&](const auto& value_of) {
    std::vector<decltype(value_of(0))> values(rows.size());
    std::ranges::transform(rows, values.begin(), value_of);
    return values;
  };

  Dataset data{.task = labels_.task, .target = labels_.target};
  if (labels_.task == Task::regression)
    data.targets = by_row([&](std::size_t row) { return labels_.truth[row]; });
  else
    data.labels = by_row([&](std::size_t row) {
      return labels_.has(row) ? static_cast<int>(labels_.truth[row]) : Dataset::kUnlabelled;
    });
  for (const auto& assay : labels_.assays)
    data.assays[assay.first] = by_row([&](std::size_t row) { return assay.second[row]; });
  if (parts != nullptr) data.parts = by_row([&](std::size_t row) { return std::max((*parts)[row], 0); });
  renumber_classes(labels_.classes, data);
  std::vector<std::string> dropped;
  data.features = varying_features(input.columns(), records, withheld_, dropped);
  fill_values(input.columns(), records, data);
  return data;
}

Dataset Pipeline::inputs(const Rows& rows) const {
  return dataset(input_of(candidate_.learning.front(), {}, rows), nullptr);
}

std::vector<std::string> Pipeline::dropped_columns(const Rows& rows) const {
  const RecordInput input = input_of(candidate_.learning.front(), {}, rows);
  std::vector<std::string> dropped;
  varying_features(input.columns(), usable_records(input), withheld_, dropped);
  return dropped;
}

RecordStep Pipeline::step_of(std::size_t node, const FittedNodes& fitted, const RecordInput& input,
                             const Choices& tuned) const {
  const GraphNode& original = candidate_.graph.nodes[node];
  std::unique_ptr<Node> copy = copy_of(original, 0, tuned);
  if (original.trainable() != nullptr) static_cast<Trainable&>(*copy).load(fitted.at(original.name));
  return {original, std::move(copy), input};
}

Track Pipeline::apply(std::size_t node, const FittedNodes& fitted, const RecordInput& input,
                      const Choices& tuned) const {
  RecordStep step = step_of(node, fitted, input, tuned);
  Track output{step.columns(), step.run(measured_->samples)};
  if (const Setting* prefix =
          candidate_.document.nodes.find(candidate_.graph.nodes[node].name)->find("prefix"))
    for (ColumnInfo& column : output.columns) column.name.insert(0, prefix->text);
  return output;
}

Pipeline::Outputs Pipeline::apply_all(const FittedNodes& fitted, const Rows& rows,
                                      const Choices& tuned) const {
  Outputs outputs;
  for (const std::size_t node : std::span(candidate_.learning).first(candidate_.learning.size() - 1))
    outputs.emplace(node, apply(node, fitted, input_of(node, outputs, rows), tuned));
  return outputs;
}

void Pipeline::fit_node(std::size_t node, const Start& start, const Dataset* data, const Choices& tuned,
                        FittedNodes& fitted, Outputs& outputs) const try {
  const GraphNode& original = candidate_.graph.nodes[node];
  if (original.trainable() != nullptr) {
    const Dataset own =
        data == nullptr ? dataset(input_of(node, outputs, start.rows), start.parts) : Dataset();
    if (data == nullptr) data = &own;
    if (data->task == Task::classification && data->classes.size() < 2)
      throw std::runtime_error("the usable rows hold only one class");
    const std::unique_ptr<Node> copy = copy_of(original, start.run, tuned);
    static_cast<Trainable&>(*copy).fit(*data);
    static_cast<Trainable&>(*copy).save(fitted[original.name]);
  }
  if (node != candidate_.learning.back())
    outputs.emplace(node, apply(node, fitted, input_of(node, outputs, start.rows), tuned));
} catch (...) {
  throw failure_of(candidate_.graph, node);
}

Pipeline::Start Pipeline::start_fit(const Rows& rows, const std::vector<int>& parts, int run,
                                    const Choices& tuned) const {
  const std::vector<std::size_t>& learning = candidate_.learning;
  const auto is_tuned = [&](std::size_t node) {
    return std::ranges::any_of(tuned, [&](const Override& given) {
      return node_of_key(given.key) == candidate_.graph.nodes[node].name;
    });
  };
  Start start{rows, &parts, run};
  for (; start.step + 1 < learning.size() && !is_tuned(learning[start.step]); ++start.step)
    fit_node(learning[start.step], start, nullptr, {}, start.fitted, start.outputs);
  try {
    start.data = dataset(input_of(learning[start.step], start.outputs, rows), &parts);
  } catch (...) {
    throw failure_of(candidate_.graph, learning[start.step]);
  }
  return start;
}

FittedNodes Pipeline::finish_fit(const Start& start, const Choices& tuned) const {
  const std::vector<std::size_t>& learning = candidate_.learning;
  FittedNodes fitted = start.fitted;
  Outputs outputs = start.step + 1 < learning.size() ? start.outputs : Outputs();
  for (std::size_t step = start.step; step < learning.size(); ++step)
    fit_node(learning[step], start, step == start.step ? &start.data : nullptr, tuned, fitted, outputs);
  return fitted;
}

FittedNodes Pipeline::fit(const Rows& rows, const std::vector<int>& parts, int run,
                          const Choices& tuned) const {
  return finish_fit(start_fit(rows, parts, run, tuned), tuned);
}

std::vector<Prediction> Pipeline::predict(const FittedNodes& fitted, const Rows& rows,
                                          const Choices& tuned) const {
  const Outputs outputs = apply_all(fitted, rows, tuned);
  const RecordInput input = input_of(candidate_.learning.back(), outputs, rows);
  RecordStep step = step_of(candidate_.learning.back(), fitted, input, tuned);
  const bool outdated = std::ranges::any_of(
      candidate_.graph.nodes, [](const GraphNode& node) { return node.caveat.quality != Quality::good; });
  const std::size_t answer =
      position_of(step.columns(), labels_.task == Task::classification ? "class" : "estimate");
  const std::size_t confidence = position_of(step.columns(), "confidence");
  const std::size_t cluster = position_of(step.columns(), "cluster");
  constexpr std::size_t kUnanswered = SIZE_MAX;
  std::vector<Prediction> predictions;
  reserve_long(predictions, rows.size());
  predictions.resize(rows.size(), {.row = kUnanswered});
  step.run(measured_->samples, [&](std::size_t i, const Reading& reading) {
    if (!labels_.has(rows[i]) || !reading.record || (*reading.record)[answer].empty()) return;
    const Record& record = *reading.record;
    const Sample& sample = measured_->samples[rows[i]];
    predictions[i] = {.frame = sample.sequence,
                      .source = sample.source,
                      .time_s = sample.time_s,
                      .truth = labels_.truth[rows[i]],
                      .predicted = number_of(record[answer], labels_),
                      .confidence = record[confidence].number(),
                      .cluster = record[cluster].number(),
                      .uncertain = outdated || reading.verdict.quality != Quality::good,
                      .row = rows[i]};
  });
  std::erase_if(predictions, [](const Prediction& prediction) { return prediction.row == kUnanswered; });
  return predictions;
}

std::vector<std::string> Pipeline::selected(const FittedNodes& fitted) const {
  const Rows none;
  return names_of(input_of(candidate_.learning.back(), apply_all(fitted, none, {}), none).columns());
}

}  // namespace oreflow::core
