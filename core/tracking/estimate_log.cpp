#include "tracking/estimate_log.hpp"

#include <algorithm>
#include <oreflow/waiting.hpp>

#include "history/timeline.hpp"
#include "learning/correction.hpp"

namespace oreflow::tracking {
namespace {

constexpr double kStepS = 0.999;                 // a second, less what times may be rounded by
constexpr std::size_t kMostUnsaved = 1'000'000;  // of a series, while the disk is slow

void add_series(const core::Model& model, const core::Graph& graph, std::list<EstimateLog::Series>& all) {
  std::vector<core::ModelTarget> targets{model};
  targets.insert(targets.end(), model.others.begin(), model.others.end());
  for (core::ModelTarget& target : targets) {
    // A model of one predictor need not name it.
    const auto node = std::ranges::find_if(graph.nodes, [&](const core::GraphNode& one) {
      return one.trainable() != nullptr && one.trainable()->predicts() &&
             (target.predictor.empty() || one.name == target.predictor);
    });
    if (node == graph.nodes.end()) throw std::runtime_error("the model was replaced while the line started");
    target.predictor = node->name;
    EstimateLog::Series& series = all.emplace_back();
    series.key = model.id + "/" + target.target;
    series.target = std::move(target);
    series.window_s = model.window_s;
    series.node = node - graph.nodes.begin();
    series.column = core::answer_column(*node);
    series.correction = dynamic_cast<core::Correction*>(node->node.get());
  }
}

}  // namespace

void EstimateLog::Series::set_bias(double value) {
  if (correction == nullptr) return;
  bias = value;
  correction->set_bias(value);
}

EstimateLog::EstimateLog(core::Line& line, const core::Model& model, const core::Model* shadow,
                         const core::Document& document, core::Environment& environment)
    : live_(line.graph().nodes[0].setup.has_trait(kLive)) {
  add_series(model, line.graph(), in_service_);
  if (shadow != nullptr) {
    add_series(*shadow, shadow_.emplace(*shadow, model, document, environment).graph(), in_shadow_);
    listen_for_shadow(line);
  }
  for (Series& series : in_service_)
    taps_.push_back(line.tap({series.node, 0}, [this, &series](const core::Tapped& tapped) {
      const double time_s = time_of(tapped.sample);
      note(series, time_s, static_cast<const Record*>(tapped.value.get()), tapped.verdict.quality);
      const std::scoped_lock lock(mutex_);
      if (&series == &in_service_.back()) seen_s_ = time_s;
    }));
}

// Taps are called in the order in which they were made, so the last one has all of a sample's inputs.
void EstimateLog::listen_for_shadow(core::Line& line) {
  for (const std::string& input : shadow_->inputs())
    taps_.push_back(
        line.tap(line.graph().find_port(Setting::scalar(input)), [this, input](const core::Tapped& tapped) {
          shadow_->give(input, {std::static_pointer_cast<const Record>(tapped.value), tapped.verdict});
        }));
  taps_.push_back(line.tap({0, 0}, [this, every = shadow_->keeps_state()](const core::Tapped& tapped) {
    const double time_s = time_of(tapped.sample);
    if (!every && std::abs(time_s - shadow_answered_s_) < kStepS) return;
    const std::vector<core::Reading>& readings = shadow_->step(tapped.sample);
    for (Series& series : in_shadow_) {
      note(series, time_s, readings[series.node].record.get(), readings[series.node].verdict.quality);
      if (readings[series.node].record) shadow_answered_s_ = time_s;
    }
  }));
}

// As the history dates it.
double EstimateLog::time_of(const Sample& sample) const {
  const history::Ms now = history::to_ms(wall_time_s());
  return history::to_s(history::own_time(sample, live_, now).value_or(now));
}

void EstimateLog::note(Series& series, double time_s, const Record* record, Quality quality) {
  if (record == nullptr || quality == Quality::bad || (*record)[series.column].empty()) return;
  const std::scoped_lock lock(mutex_);
  if (series.latest_ && std::abs(time_s - series.latest_->time_s) < kStepS) return;
  const Cell& said = (*record)[series.column];
  series.latest_ = {time_s, said.number() ? Cell(*said.number() - series.bias) : said, quality};
  if (series.unsaved_.size() < kMostUnsaved) series.unsaved_.push_back(*series.latest_);
}

const EstimateLog::Series* EstimateLog::shadow_of(const std::string& target) const {
  // With one target each, they are compared whatever their columns were called.
  const bool alone = in_service_.size() == 1 && in_shadow_.size() == 1 &&
                     in_service_.front().target.task == in_shadow_.front().target.task;
  const auto found = std::ranges::find_if(
      in_shadow_, [&](const Series& series) { return alone || series.target.target == target; });
  return found != in_shadow_.end() ? &*found : nullptr;
}

std::optional<history::Estimate> EstimateLog::latest(const Series& series) {
  const std::scoped_lock lock(mutex_);
  return series.latest_;
}

std::optional<double> EstimateLog::save(history::History& history) {
  std::map<std::string, std::vector<history::Estimate>> batches;
  std::unique_lock lock(mutex_);
  const std::optional<double> seen_s = seen_s_;
  for (auto* all : {&in_shadow_, &in_service_})
    for (Series& series : *all)
      if (!series.unsaved_.empty()) batches[series.key] = std::exchange(series.unsaved_, {});
  lock.unlock();
  for (const auto& [key, estimates] : batches) history.save(key, estimates);
  return seen_s;
}

}  // namespace oreflow::tracking
