#include "learning/record_step.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

#include "learning/parallel.hpp"

namespace oreflow::core {

RecordInput::RecordInput(const std::vector<Edge>& edges, const Rows& rows) : rows_(rows) {
  for (const Edge& edge : edges)
    columns_.insert(columns_.end(), edge.track->columns.begin(), edge.track->columns.end());
  if (edges.size() == 1) {
    readings_ = edges[0].track->readings;
    by_sample_ = edges[0].by_sample;
    return;
  }
  joined_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto record = std::make_shared<Record>();
    record->reserve(columns_.size());
    std::size_t first = 0;
    for (const Edge& edge : edges) {
      const Reading& part = edge.track->readings[edge.by_sample ? rows[i] : i];
      joined_[i].verdict.inherit(part.verdict);
      if (!part.record) record = nullptr;
      if (record) record->place(first, *part.record);
      first += edge.track->columns.size();
    }
    joined_[i].record = std::move(record);
  }
  readings_ = joined_;
}

std::unique_ptr<Node> copy_of(const GraphNode& original, int run, const Choices& tuned) {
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

RecordStep::RecordStep(const GraphNode& original, std::unique_ptr<Node> copy, const RecordInput& input,
                       Errors errors)
    : original_(original), copy_(std::move(copy)), input_(input), errors_(errors) {
  Setup setup{.node_name = original.name, .input_columns = input.columns(), .traits = original.setup.traits};
  copy_->attach(*original.host, setup);
  columns_ = std::move(setup.output_columns);
}

Reading RecordStep::call(const Reading& input, const Sample& sample, std::span<Value> outputs) const {
  Reading output{nullptr, input.verdict};
  const void* argument = input.record.get();
  if (argument == nullptr || input.verdict.quality == Quality::bad) return output;
  Context context{.sample = sample, .verdict = output.verdict, .arguments = &argument, .outputs = outputs};
  try {
    original_.type->call(*copy_, context);
    output.record = std::static_pointer_cast<const Record>(std::exchange(outputs[0], nullptr));
  } catch (...) {
    if (errors_ == Errors::thrown) throw;
    output.verdict.lower(Quality::bad, original_.name + ": " + current_error());
  }
  return output;
}

void RecordStep::run(const std::vector<Sample>& samples, const Take& take) {
  constexpr std::size_t kBatch = 4096;
  const Rows& rows = input_.rows();
  const bool stateful = original_.type->stateful;
  const std::size_t batch = stateful ? rows.size() + 1 : kBatch;
  copy_->start();
  for_each_position((rows.size() + batch - 1) / batch, [&](std::size_t part) {
    std::vector<Value> outputs(original_.outputs.size());
    for (std::size_t i = part * batch; i < std::min(rows.size(), (part + 1) * batch); ++i) {
      const Sample& sample = samples[rows[i]];
      // State never carries over a clip's end, nor over rows that belong to another fold.
      if (stateful && (i == 0 || rows[i] != rows[i - 1] + 1 || sample.clip != samples[rows[i - 1]].clip))
        copy_->reset();
      take(i, call(input_[i], sample, outputs));
    }
  });
  copy_->finish(true);
}

std::vector<Reading> RecordStep::run(const std::vector<Sample>& samples) {
  std::vector<Reading> readings(input_.rows().size());
  run(samples, [&](std::size_t i, Reading&& reading) { readings[i] = std::move(reading); });
  return readings;
}

}  // namespace oreflow::core
