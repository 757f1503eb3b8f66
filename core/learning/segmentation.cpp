#include "learning/segmentation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/bubbles.hpp>

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTruth = "eval-truth";
constexpr const char* kScore = "eval-score";
constexpr std::size_t kMaxReasons = 20;

bool segments(const NodeType& type) {
  return type.role != NodeType::Role::source && type.result && type.result->name == Bubbles::kPortType;
}

fs::path first_folder(const fs::path& parent, std::initializer_list<const char*> names) {
  std::error_code absent;
  for (const char* name : names)
    if (fs::is_directory(parent / name, absent)) return parent / name;
  return {};
}

void add_node(const char* name, const char* type, std::vector<Setting> inputs, Document& document) {
  Setting entry;
  entry.set(Setting::scalar("type"), Setting::scalar(type, document.where));
  entry.set(Setting::scalar("in"), Setting::list(std::move(inputs), document.where));
  document.nodes.set(Setting::scalar(name, document.where), entry);
}

// The part of the graph that ends in its segmenter, and the nodes that score it.
Document scoring_document(const Document& document, const Graph& graph, std::size_t segmenter,
                          const std::string& labels) {
  Document part = part_of(document, graph, with_upstream(graph, {segmenter}));
  const GraphNode& source = graph.nodes[0];
  std::string truth = kTruth;
  if (labels.empty()) {
    const auto own = std::ranges::find(source.outputs, Bubbles::kPortType,
                                       [](const OutputInfo& output) { return output.type.name; });
    if (own == source.outputs.end() || source.setup.output_columns.empty())
      throw SettingError({"--labels"},
                         fmt::format("'{}' has nothing to train, so its segmenter is scored: name the "
                                     "folder of label images, or give --input sim:froth",
                                     graph.name));
    truth = source.name + "." + own->name;
  } else {
    add_node(kTruth, "truth.labels", {Setting::scalar(source.name)}, part);
    set_node_param({.key = truth + ".path", .value = Setting::scalar(labels, {"--labels"})}, part);
  }
  add_node(kScore, "score.bubbles", {Setting::scalar(graph.nodes[segmenter].name), Setting::scalar(truth)},
           part);
  return part;
}

void note(const Tapped& tapped, const Columns& columns, SegmenterVerdict& verdict) {
  verdict.simulated = tapped.sample.origin == Origin::simulated;
  if (!tapped.value) {
    const std::string reason = tapped.failed ? tapped.verdict.reason : "skipped by sampling";
    ++verdict.left_out[verdict.left_out.size() < kMaxReasons || verdict.left_out.contains(reason)
                           ? reason
                           : "other reasons"];
    return;
  }
  const auto number = [&](const char* name) {
    const auto column = std::ranges::find(columns, name, &ColumnInfo::name);
    return (*static_cast<const Record*>(tapped.value.get()))[column - columns.begin()].number();
  };
  verdict.frames.push_back({tapped.sample.file_stem, number("ap"), *number("found_count"),
                            *number("true_count"), number("found_d32_px"), number("true_d32_px")});
}

void add_means(SegmenterVerdict& verdict) {
  verdict.scored_frames =
      std::ranges::count_if(verdict.frames, [](const FrameScore& frame) { return frame.ap.has_value(); });
  if (verdict.scored_frames == 0)
    throw std::runtime_error(fmt::format("{}: no frame with a true bubble could be scored", verdict.graph));
  const double weight = 1 / static_cast<double>(verdict.scored_frames);
  for (const FrameScore& frame : verdict.frames) {
    if (!frame.ap) {
      verdict.false_objects += frame.count;
      continue;
    }
    const double count_off = frame.count / frame.true_count - 1;
    const double size_off = frame.d32_px.value_or(0) / *frame.true_d32_px - 1;
    verdict.ap += weight * *frame.ap;
    verdict.count_error += weight * std::abs(count_off);
    verdict.count_bias += weight * count_off;
    verdict.d32_error += weight * std::abs(size_off);
    verdict.d32_bias += weight * size_off;
  }
}

}  // namespace

bool is_scored_as_segmenter(const Document& document, bool has_label_images, Registry& registry) {
  bool has_segmenter = false;
  for (const Setting& entry : document.nodes.items) {
    const Setting* name = entry.find("type");
    const NodeType* type = name != nullptr ? registry.node_type(name->text) : nullptr;
    if (type == nullptr) continue;
    if (!has_label_images && dynamic_cast<Trainable*>(type->create().get()) != nullptr) return false;
    has_segmenter = has_segmenter || segments(*type);
  }
  return has_segmenter;
}

LabelledFrames labelled_frames(const std::string& input) {
  const fs::path folder = canonical_path(input);
  for (const fs::path& parent : {fs::path(input), folder.parent_path()}) {
    const fs::path frames = first_folder(parent, {"frames", "images"});
    const fs::path labels = first_folder(parent, {"truth", "masks", "labels"});
    if (!frames.empty() && !labels.empty() && (parent == input || frames == folder)) return {frames, labels};
  }
  return {input, ""};
}

SegmenterVerdict score_segmenter(const Document& document, const std::string& labels,
                                 Environment& environment, int threads, const Measurer::Drive& drive) {
  Errors errors;
  const Graph whole = check_graph(document, environment, errors);
  throw_if_any(errors);
  std::size_t segmenter = whole.nodes.size() - 1;
  while (segmenter > 0 && !segments(*whole.nodes[segmenter].type)) --segmenter;
  if (segmenter == 0)
    throw SettingError(document.where, fmt::format("'{}' has no segmenter to score", whole.name));
  Plant plant = recording_plant(scoring_document(document, whole, segmenter, labels), environment);

  const Graph& graph = plant.lines[0];
  const Port port = graph.find_port(Setting::scalar(kScore));
  SegmenterVerdict verdict{.graph = whole.name,
                           .type = whole.nodes[segmenter].type_name,
                           .input = resolved_settings(whole.nodes[0], Scope::site)["uri"],
                           .labels = labels};
  Run run(plant, threads);
  const Line::Tap listening = run.line(0).tap(port, [&](const Tapped& tapped) {
    note(tapped, graph.nodes[port.node].setup.output_columns, verdict);
  });
  drive(run);
  add_means(verdict);
  return verdict;
}

}  // namespace oreflow::core
