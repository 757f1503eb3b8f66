#include "learning/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "learning/features.hpp"

namespace oreflow::core {
namespace {

std::size_t position_of(const Columns& columns, std::string_view name) {
  return std::ranges::find(columns, name, &ColumnInfo::name) - columns.begin();
}

// A fold may lack a class, and a dataset has only classes with rows.
void renumber_classes(const std::vector<std::string>& classes, Dataset& data) {
  std::map<int, int> present;
  for (const int label : data.labels)
    if (label != Dataset::kUnlabelled) present[label] = 0;
  for (auto& [label, position] : present) {
    position = static_cast<int>(data.classes.size());
    data.classes.push_back(classes[label]);
  }
  for (int& label : data.labels) label = label == Dataset::kUnlabelled ? label : present[label];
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

std::string Pipeline::unusable_because(std::size_t row) const {
  for (const Track* track : sources_)
    if (const Verdict& verdict = track->readings[row].verdict; verdict.quality == Quality::bad)
      return "bad: " + verdict.reason;
  const bool skipped =
      std::ranges::any_of(sources_, [&](const Track* track) { return !track->readings[row].record; });
  return skipped ? "skipped by sampling, or by a window not yet full" : "";
}

Track Pipeline::joined(std::size_t node, const Outputs& outputs, const Rows& rows) const {
  const std::vector<Port>& edges = candidate_.graph.nodes[node].edges[0];
  std::vector<const Track*> parts;
  Track input;
  input.readings.reserve(rows.size());
  for (const Port port : edges) {
    parts.push_back(outputs.contains(port.node) ? &outputs.at(port.node)
                                                : &measured_->tracks.at(candidate_.address(port)));
    input.columns.insert(input.columns.end(), parts.back()->columns.begin(), parts.back()->columns.end());
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto part = [&](std::size_t edge) -> const Reading& {
      return parts[edge]->readings[outputs.contains(edges[edge].node) ? i : rows[i]];
    };
    Reading& reading = input.readings.emplace_back(part(0));
    if (edges.size() == 1) continue;
    auto record = std::make_shared<Record>();
    for (std::size_t edge = 0, first = 0; edge < edges.size(); first += parts[edge++]->columns.size()) {
      reading.verdict.inherit(part(edge).verdict);
      if (!part(edge).record) record = nullptr;
      if (record) record->place(first, *part(edge).record);
    }
    reading.record = std::move(record);
  }
  return input;
}

Dataset Pipeline::dataset(const Track& input, const Rows& rows, const std::vector<int>* parts,
                          std::vector<std::string>* dropped) const {
  Dataset data{.task = labels_.task, .target = labels_.target};
  std::vector<const Record*> records;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!input.readings[i].record || input.readings[i].verdict.quality == Quality::bad) continue;
    const std::size_t row = rows[i];
    records.push_back(input.readings[i].record.get());
    if (labels_.task == Task::regression)
      data.targets.push_back(labels_.truth[row]);
    else
      data.labels.push_back(labels_.has(row) ? static_cast<int>(labels_.truth[row]) : Dataset::kUnlabelled);
    for (const auto& [name, values] : labels_.assays) data.assays[name].push_back(values[row]);
    if (parts != nullptr) data.parts.push_back(std::max((*parts)[row], 0));
  }
  if (records.size() < 2) throw std::runtime_error("too few usable rows are left to learn from");
  renumber_classes(labels_.classes, data);
  std::vector<std::string> unheard;
  fill_features(input.columns, records, withheld_, data, dropped != nullptr ? *dropped : unheard);
  return data;
}

Dataset Pipeline::inputs(const Rows& rows, std::vector<std::string>* dropped) const {
  return dataset(joined(candidate_.learning.front(), {}, rows), rows, nullptr, dropped);
}

std::unique_ptr<Node> Pipeline::fresh(std::size_t node, int run, const Choices& tuned) const {
  const GraphNode& original = candidate_.graph.nodes[node];
  std::unique_ptr<Node> copy = original.type->create();
  for (std::size_t i = 0; i < copy->declared_params().size(); ++i) {
    const ParamBase& param = *original.node->declared_params()[i];
    const bool reseeded = run > 0 && param.info().name == "seed";
    copy->declared_params()[i]->assign(
        reseeded ? Setting::scalar(std::to_string(
                       std::stol(resolved_settings(original, param.info().scope).at("seed")) + run))
                 : param.setting());
  }
  for (const Override& given : tuned)
    for (ParamBase* param : copy->declared_params())
      if (given.key.ends_with(param->info().name) && given.key == original.name + "." + param->info().name)
        param->assign(given.value);
  return copy;
}

Track Pipeline::apply(std::size_t node, const FittedNodes& fitted, const Track& input, const Rows& rows,
                      const Choices& tuned) const {
  const GraphNode& original = candidate_.graph.nodes[node];
  const std::unique_ptr<Node> instance = fresh(node, 0, tuned);
  if (original.trainable() != nullptr) static_cast<Trainable&>(*instance).load(fitted.at(original.name));
  Setup setup{.node_name = original.name, .input_columns = input.columns, .traits = original.setup.traits};
  instance->attach(*original.host, setup);
  instance->start();
  Track output{std::move(setup.output_columns)};
  output.readings.reserve(rows.size());
  if (const Setting* prefix = candidate_.document.nodes.find(original.name)->find("prefix");
      prefix != nullptr && &original != &candidate_.predictor())
    for (ColumnInfo& column : output.columns) column.name.insert(0, prefix->text);

  std::vector<Value> values(original.outputs.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Sample& sample = measured_->samples[rows[i]];
    // State never carries over a clip's end, nor over rows that belong to another fold.
    if (original.type->stateful &&
        (i == 0 || rows[i] != rows[i - 1] + 1 || sample.clip != measured_->samples[rows[i - 1]].clip))
      instance->reset();
    Reading& reading = output.readings.emplace_back(Reading{nullptr, input.readings[i].verdict});
    const void* argument = input.readings[i].record.get();
    if (argument == nullptr || reading.verdict.quality == Quality::bad) continue;
    Context context{.sample = sample, .verdict = reading.verdict, .arguments = &argument, .outputs = values};
    original.type->call(*instance, context);
    reading.record = std::static_pointer_cast<const Record>(std::exchange(values[0], nullptr));
  }
  instance->finish(true);
  return output;
}

Pipeline::Outputs Pipeline::apply_all(const FittedNodes& fitted, const Rows& rows,
                                      const Choices& tuned) const {
  Outputs outputs;
  for (const std::size_t node : candidate_.learning)
    outputs.emplace(node, apply(node, fitted, joined(node, outputs, rows), rows, tuned));
  return outputs;
}

void Pipeline::fit_node(std::size_t node, const Start& start, const Dataset* data, const Choices& tuned,
                        FittedNodes& fitted, Outputs& outputs) const try {
  const GraphNode& original = candidate_.graph.nodes[node];
  const bool feeds_on = node != candidate_.learning.back();
  const Track input = feeds_on || data == nullptr ? joined(node, outputs, start.rows) : Track();
  if (original.trainable() != nullptr) {
    const Dataset own = data == nullptr ? dataset(input, start.rows, &start.parts, nullptr) : Dataset();
    if (data == nullptr) data = &own;
    if (data->task == Task::classification && data->classes.size() < 2)
      throw std::runtime_error("the usable rows hold only one class");
    const std::unique_ptr<Node> instance = fresh(node, start.run, tuned);
    static_cast<Trainable&>(*instance).fit(*data);
    static_cast<Trainable&>(*instance).save(fitted[original.name]);
  }
  if (feeds_on) outputs.emplace(node, apply(node, fitted, input, start.rows, tuned));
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
  Start start{rows, parts, run};
  for (; start.step + 1 < learning.size() && !is_tuned(learning[start.step]); ++start.step)
    fit_node(learning[start.step], start, nullptr, {}, start.fitted, start.outputs);
  try {
    start.data = dataset(joined(learning[start.step], start.outputs, rows), rows, &parts, nullptr);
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
  const Track answers = std::move(apply_all(fitted, rows, tuned).at(candidate_.learning.back()));
  const bool outdated = std::ranges::any_of(
      candidate_.graph.nodes, [](const GraphNode& node) { return node.caveat.quality != Quality::good; });
  const bool classifies = labels_.task == Task::classification;
  const std::size_t answer = position_of(answers.columns, classifies ? "class" : "estimate");
  const std::size_t confidence = position_of(answers.columns, "confidence");
  const std::size_t cluster = position_of(answers.columns, "cluster");
  std::vector<Prediction> predictions;
  predictions.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Reading& reading = answers.readings[i];
    if (!labels_.has(rows[i]) || !reading.record || (*reading.record)[answer].empty()) continue;
    const Record& record = *reading.record;
    const Sample& sample = measured_->samples[rows[i]];
    predictions.push_back(
        {.frame = sample.sequence,
         .source = sample.source,
         .time_s = sample.time_s,
         .truth = labels_.truth[rows[i]],
         .predicted = classifies ? labels_.position_of(*record[answer].text()) : *record[answer].number(),
         .confidence = record[confidence].number(),
         .cluster = record[cluster].number(),
         .uncertain = outdated || reading.verdict.quality != Quality::good,
         .row = rows[i]});
  }
  return predictions;
}

std::vector<std::string> Pipeline::selected(const FittedNodes& fitted) const {
  return names_of(joined(candidate_.learning.back(), apply_all(fitted, {}, {}), {}).columns);
}

}  // namespace oreflow::core
