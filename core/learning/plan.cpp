#include "learning/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

constexpr int kMostFolds = 100;

// What the command line sets is not searched. A new type ends the search over that node.
bool is_fixed(const std::string& key, const Document& document) {
  return document.fixed.contains(key) || document.fixed.contains(node_of_key(key) + ".type");
}

void check_key(const Setting& key, const Document& document) {
  if (key.text.find('.') == std::string::npos || document.nodes.find(node_of_key(key.text)) == nullptr)
    throw SettingError(key.where, fmt::format("expected node.parameter of this graph, found '{}'", key.text));
}

// The first key varies slowest, so that candidates come in the order written.
std::vector<Choices> grid_points(const Setting& grid, const Document& document) {
  Setting map;
  read(grid, map);
  std::vector<Choices> points(1);
  for (std::size_t i = 0; i < map.keys.size(); ++i) {
    const Setting& key = map.keys[i];
    check_key(key, document);
    const std::vector<Setting> values =
        map.items[i].kind == Setting::Kind::list ? map.items[i].items : std::vector{map.items[i]};
    if (values.empty() || points.size() * values.size() > Plan::kMaxCandidates)
      throw SettingError(key.where,
                         fmt::format("a search must have from 1 to {} candidates", Plan::kMaxCandidates));
    std::vector<Choices> longer;
    for (const Choices& point : points) {
      for (const Setting& value : values) {
        longer.push_back(point);
        longer.back().push_back({.key = key.text, .value = value});
      }
    }
    points = std::move(longer);
  }
  return points;
}

// With several predictors, each has the part of the grids that is about its own nodes.
std::vector<Choices> search_points(const Document& document, const Candidate* one_of_several) {
  const auto is_anothers = [&](const Override& given) {
    if (one_of_several == nullptr) return false;
    const std::string name = node_of_key(given.key);
    for (const std::size_t position : one_of_several->measuring)
      if (one_of_several->graph.nodes[position].name == name)
        throw SettingError(given.value.where,
                           fmt::format("the predictors share '{}', so it cannot be searched", name));
    return one_of_several->learner(name) == nullptr;
  };
  std::vector<Choices> points;
  std::set<std::string> seen;
  for (const Setting& grid : values_under(document.learn, "search")) {
    for (Choices& point : grid_points(grid, document)) {
      if (std::erase_if(point, is_anothers) > 0 && point.empty()) continue;
      std::erase_if(point, [&](const Override& given) { return is_fixed(given.key, document); });
      if (seen.insert(choice_text(point)).second) points.push_back(std::move(point));
    }
  }
  return points.empty() ? std::vector<Choices>(1) : points;
}

const Setting* given_under(const Setting& map, const char* key) {
  const Setting* given = map.find(key);
  return given != nullptr && given->kind != Setting::Kind::null ? given : nullptr;
}

template <class Number>
void read_number(const Setting& map, const char* key, Range range, Number& number) {
  const Setting* given = given_under(map, key);
  if (given == nullptr) return;
  read(*given, number);
  if (number < range.min || number > range.max)
    throw SettingError(given->where, fmt::format("{}: {} is out of range (use {} to {})", key, number,
                                                 range.min, range.max));
}

HoldOut read_hold_out(const Setting& given) {
  HoldOut ratio;
  char more = 0;
  if (std::sscanf(given.text.c_str(), "%2d:%2d%c", &ratio.training, &ratio.test, &more) != 2 ||
      ratio.training < 1 || ratio.test < 1)
    throw SettingError(given.where, "hold_out: expected training and test parts below 100, such as \"5:3\"");
  return ratio;
}

TunedRange read_range(const Setting& key, const Setting& given) {
  std::vector<double> ends;
  const bool scaled =
      given.keys.size() == 1 && (given.find("log") != nullptr || given.find("linear") != nullptr);
  if (scaled) read(given.items[0], ends);
  const bool logarithmic = given.find("log") != nullptr;
  if (ends.size() != 2 || !(ends[0] < ends[1]) || (logarithmic && ends[0] <= 0))
    throw SettingError(given.where,
                       key.text + ": expected {linear: [LOW, HIGH]}, or {log: [LOW, HIGH]} above 0");
  return {key.text, {ends[0], ends[1]}, logarithmic, key.where};
}

Tuning read_tuning(const Setting& tune, const Document& document, Errors& errors) {
  if (tune.kind != Setting::Kind::map || given_under(tune, "ranges") == nullptr)
    throw SettingError(tune.where, "tune: expected a map with 'ranges'");
  refuse_other_keys(
      tune,
      {"method", "ranges", "iterations", "population", "folds", "seed", "safety", "producers", "scouts"},
      errors);
  Tuning tuning;
  const std::vector<std::string> names(kSearchMethodNames.begin(), kSearchMethodNames.end());
  for (const Setting& name : values_under(tune, "method")) {
    const auto found = std::ranges::find(names, name.text);
    if (found == names.end())
      throw SettingError(name.where,
                         fmt::format("unknown search '{}'{}", name.text, suggestion(name.text, names)));
    tuning.methods.push_back(static_cast<SearchMethod>(found - names.begin()));
  }
  if (tuning.methods.empty()) tuning.methods = {SearchMethod::sparrow};
  read_number(tune, "iterations", {1, 10'000}, tuning.settings.iterations);
  read_number(tune, "population", {4, 1000}, tuning.settings.population);
  read_number(tune, "folds", {2, kMostFolds}, tuning.folds);
  read_number(tune, "seed", {0, 1e9}, tuning.settings.seed);
  read_number(tune, "safety", {0, 1}, tuning.settings.safety);
  read_number(tune, "producers", {0, 1}, tuning.settings.producers);
  read_number(tune, "scouts", {0, 1}, tuning.settings.scouts);
  Setting ranges;
  read(*tune.find("ranges"), ranges);
  for (std::size_t i = 0; i < ranges.keys.size(); ++i) {
    check_key(ranges.keys[i], document);
    TunedRange range = read_range(ranges.keys[i], ranges.items[i]);
    if (!is_fixed(range.key, document)) tuning.ranges.push_back(std::move(range));
  }
  return tuning;
}

// Some candidate must have the parameter, and every one that has must take the whole range.
void check_range(const TunedRange& range, const Plan& plan) {
  bool used = false;
  const auto check = [&](const Plan& part) {
    for (const Candidate& candidate : part.candidates) {
      const ParamInfo* info = range.parameter_of(candidate);
      used = used || info != nullptr;
      if (info != nullptr && info->range &&
          (range.ends.min < info->range->min || range.ends.max > info->range->max))
        throw SettingError(range.where, fmt::format("{}: the range must lie within {} to {}", range.key,
                                                    info->range->min, info->range->max));
    }
  };
  check(plan);
  std::ranges::for_each(plan.others, check);
  if (!used) throw SettingError(range.where, range.key + " is no number parameter of a trainable node");
}

void read_procedure(const Document& document, Plan& plan, Errors& errors) {
  const Setting& learn = document.learn;
  if (const Setting* given = learn.find("target")) plan.target = given->flow_text();
  if (const Setting* given = learn.find("assays")) read(*given, plan.assays);
  read_number(learn, "folds", {2, kMostFolds}, plan.folds);
  read_number(learn, "repeats", {1, kMostFolds}, plan.repeats);
  read_number(learn, "search_rows", {100, 1e9}, plan.search_rows);
  if (const Setting* given = given_under(learn, "hold_out")) plan.hold_out = read_hold_out(*given);
  if (given_under(learn, "screen") != nullptr)
    read_number(learn, "screen", {0.5, 100}, plan.screen.emplace());
  if (const Setting* given = given_under(learn, "tune")) plan.tuning = read_tuning(*given, document, errors);
}

// `predictor` is empty for a graph that has only one.
void add_candidates(const Document& document, const std::string& predictor, Environment& environment,
                    Plan& plan, Errors& errors) {
  std::optional<Candidate> plain;
  if (!predictor.empty() &&
      plain.emplace(document, Choices(), environment, errors, predictor).learning.empty())
    return;
  for (Choices& point : search_points(document, plain ? &*plain : nullptr)) {
    if (plain && point.empty() && plan.candidates.empty())
      plan.candidates.push_back(std::move(*plain));
    else
      plan.candidates.emplace_back(document, std::move(point), environment, errors, predictor);
  }
}

}  // namespace

const ParamInfo* TunedRange::parameter_of(const Candidate& candidate) const {
  const GraphNode* node = candidate.learner(node_of_key(key));
  if (node == nullptr || node->trainable() == nullptr) return nullptr;
  for (const ParamBase* param : node->node->declared_params()) {
    const ParamInfo& info = param->info();
    if (info.name == key.substr(node->name.size() + 1) &&
        (info.type == "number" || info.type == "whole number"))
      return &info;
  }
  return nullptr;
}

Plan::Plan(const Document& document, Environment& environment, Errors& errors, const std::string& main_target)
    : name(document.name) {
  const std::size_t errors_before = errors.size();
  refuse_other_keys(document.learn,
                    {"target", "targets", "assays", "folds", "hold_out", "repeats", "screen", "search",
                     "search_rows", "tune"},
                    errors);
  collecting(errors, [&] {
    const Setting* targets = document.learn.find("targets");
    if (targets == nullptr || targets->keys.empty()) {
      read_procedure(document, *this, errors);
      return add_candidates(document, "", environment, *this, errors);
    }
    const auto named = std::ranges::find(targets->items, main_target, &Setting::text);
    const std::size_t main = named != targets->items.end() ? named - targets->items.begin() : 0;
    for (std::size_t i = 0; i < targets->keys.size(); ++i) {
      Plan& part = i == main ? *this : others.emplace_back();
      part.name = name;
      read_procedure(document, part, errors);
      read(targets->items[i], part.target);
      for (const Setting& column : targets->items) part.assays.push_back(column.text);
      add_candidates(document, targets->keys.size() > 1 ? targets->keys[i].text : "", environment, part,
                     errors);
    }
  });
  if (errors.size() > errors_before) return;
  for (const TunedRange& range : tuning.ranges) collecting(errors, [&] { check_range(range, *this); });
}

}  // namespace oreflow::core
