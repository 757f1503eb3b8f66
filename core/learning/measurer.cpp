#include "learning/measurer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>

#include "learning/feature_cache.hpp"
#include "learning/files.hpp"
#include "learning/parallel.hpp"
#include "learning/record_step.hpp"
#include "learning/table_rows.hpp"

namespace oreflow::core {
namespace {

constexpr int kPictureWidth = 400;

cv::Mat thumbnail(const Frame& frame) {
  const double scale = std::min(1.0, static_cast<double>(kPictureWidth) / frame.size().width);
  const cv::Size size(std::min(frame.size().width, kPictureWidth),
                      std::max(cvRound(frame.size().height * scale), 1));
  cv::Mat small;
  cv::resize(frame.bgr(), small, size, 0, 0, cv::INTER_AREA);
  return small;
}

// A window behind a sampler reaches over that many more samples.
void add_lookback(const Graph& graph, const LineReport& report, Measured& measured) {
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const std::uint64_t calls = std::max<std::uint64_t>(report.nodes[i].calls, 1);
    measured.lookback_samples += (graph.nodes[i].setup.lookback_samples * report.samples + calls - 1) / calls;
    measured.lookback_s += graph.nodes[i].setup.lookback_s;
  }
}

Measured measure_elsewhere(Graph& graph, const std::set<std::string>& taps, const Measurer::Spread& spread) {
  Measured measured;
  std::vector<std::pair<Port, Track*>> tracks;
  for (const std::string& address : taps) {
    const Port port = graph.find_port(Setting::scalar(address));
    tracks.emplace_back(port, &(measured.tracks[address] = {graph.nodes[port.node].setup.output_columns}));
  }
  const LineReport report = spread(graph, taps, [&](const Slot& slot) {
    measured.samples.push_back(slot.sample);
    for (const auto& [port, track] : tracks) {
      const Step& step = slot.steps[port.node];
      track->readings.push_back(
          {std::static_pointer_cast<const Record>(step.outputs[port.output]), step.verdict});
    }
  });
  add_lookback(graph, report, measured);
  return measured;
}

bool only_recasts_records(const GraphNode& node) {
  const NodeType& type = *node.type;
  return type.role == NodeType::Role::step && !type.stateful && !type.sees_failures && !type.blocks &&
         type.inputs.size() == 1 && type.inputs[0].kind == InputInfo::Kind::payload &&
         type.inputs[0].type.name == Record::kPortType && node.outputs.size() == 1 &&
         node.outputs[0].type.name == Record::kPortType;
}

// The last measuring nodes, such as a choice of columns, that need only records. They are quick, so graphs
// that differ only there share all that went before.
std::vector<std::size_t> recasting_nodes(const Candidate& candidate) {
  std::vector<std::size_t> last;
  std::set<std::size_t> needed_in_run;
  const auto note_inputs = [&](const GraphNode& node) {
    for (const auto& edges : node.edges)
      for (const Port port : edges) needed_in_run.insert(port.node);
  };
  for (const std::size_t position : candidate.measuring)
    if (!only_recasts_records(candidate.graph.nodes[position])) note_inputs(candidate.graph.nodes[position]);
  for (auto position = candidate.measuring.rbegin(); position != candidate.measuring.rend(); ++position) {
    if (only_recasts_records(candidate.graph.nodes[*position]) && !needed_in_run.contains(*position))
      last.insert(last.begin(), *position);
    else
      note_inputs(candidate.graph.nodes[*position]);
  }
  return last;
}

Measured recast(Measured measured, const Candidate& candidate, const std::vector<std::size_t>& nodes,
                const std::set<std::string>& taps) {
  const Rows rows = all_rows(measured.samples.size());
  for (const std::size_t position : nodes) {
    const GraphNode& node = candidate.graph.nodes[position];
    std::vector<RecordInput::Edge> edges;
    for (const Port port : node.edges[0])
      edges.push_back({&measured.tracks.at(candidate.address(port)), true});
    const RecordInput input(edges, rows);
    measured.tracks[candidate.address({position, 0})] = {
        node.setup.output_columns,
        RecordStep(node, copy_of(node), input, RecordStep::Errors::make_bad_rows).run(measured.samples)};
  }
  std::erase_if(measured.tracks, [&](const auto& track) { return !taps.contains(track.first); });
  return measured;
}

}  // namespace

std::set<std::string> measured_inputs(const Candidate& candidate, const std::vector<std::size_t>& learners) {
  std::set<std::string> outputs;
  for (const std::size_t node : learners)
    for (const Port port : candidate.graph.nodes[node].edges[0])
      if (std::ranges::count(candidate.measuring, port.node) > 0) outputs.insert(candidate.address(port));
  return outputs;
}

std::string Measurer::key_of(const Part& part) {
  const Candidate& candidate = part.candidate;
  // Stamps in file names are read in the machine's time zone.
  const char* zone = std::getenv("TZ");
  std::string text = fmt::format("{}{}\n{}\n", environment_.registry.fingerprint(), fmt::join(part.taps, " "),
                                 zone != nullptr ? zone : "");
  for (const std::size_t position : part.nodes) {
    const GraphNode& node = candidate.graph.nodes[position];
    const Setting& entry = *candidate.document.nodes.find(node.name);
    text += fmt::format("{} {} {}\n", node.name, node.type->version, entry.flow_text());
    if (candidate.reads_table()) continue;  // its key never leaves this process
    for (const ParamBase* param : node.node->declared_params()) {
      const Setting& value = param->setting();
      std::error_code error;
      if (param->info().type != "text" || !std::filesystem::exists(value.text, error)) continue;
      if (!contents_.contains(value.text)) contents_[value.text] = content_digest(value.text);
      text += contents_[value.text];
    }
  }
  return digest(text);
}

Plant recording_plant(const Document& document, Environment& environment) {
  Errors errors;
  std::vector<Graph> lines;
  lines.push_back(check_graph(document, environment, errors));
  throw_if_any(errors);
  Plant plant = join_lines(std::move(lines), true, environment, errors);
  const GraphNode& source = plant.lines[0].nodes[0];
  if (source.setup.has_trait(kLive))
    errors.emplace_back(source.where, "a live source never ends: learn from a recording");
  throw_if_any(errors);
  return plant;
}

Measured Measurer::run(const Part& part) {
  Plant plant =
      recording_plant(part_of(part.candidate.document, part.candidate.graph, part.nodes), environment_);
  if (spread_) return measure_elsewhere(plant.lines[0], part.taps, spread_);
  const Graph& graph = plant.lines[0];
  Measured measured;
  if (is_bare_table(graph) && part.taps.size() == 1) {
    on_threads(threads_, [&] { measured = read_rows(plant.lines[0], *part.taps.begin()); });
    return measured;
  }
  Run run(plant, threads_);
  std::vector<Line::Tap> listening;
  for (const std::string& address : part.taps) {
    const Port port = graph.find_port(Setting::scalar(address));
    Track& track = measured.tracks[address] = {graph.nodes[port.node].setup.output_columns};
    listening.push_back(run.line(0).tap(port, [&](const Tapped& tapped) {
      if (measured.samples.size() == tapped.sample.sequence) measured.samples.push_back(tapped.sample);
      track.readings.push_back({std::static_pointer_cast<const Record>(tapped.value), tapped.verdict});
    }));
  }
  drive_(run);
  add_lookback(graph, run.reports()[0], measured);
  return measured;
}

std::shared_ptr<const Measured> Measurer::measure(const Candidate& candidate) {
  Part whole{candidate, candidate.measuring,
             measured_inputs(candidate, recall_ ? candidate.learning : candidate.all_learning)};
  if (const auto truth = candidate.source_record(); truth && !recall_)
    whole.taps.insert(candidate.address(*truth));
  const std::vector<std::size_t> last = recall_ ? std::vector<std::size_t>() : recasting_nodes(candidate);
  if (last.empty()) return fetch(whole);
  const std::string key = key_of(whole);
  if (measured_.contains(key)) return measured_[key];
  Part first = whole;
  first.taps.merge(measured_inputs(candidate, last));
  for (const std::size_t position : last) {
    std::erase(first.nodes, position);
    first.taps.erase(candidate.address({position, 0}));
  }
  const std::shared_ptr<const Measured> before = fetch(first);
  on_threads(threads_, [&] {
    measured_[key] = std::make_shared<const Measured>(recast(*before, candidate, last, whole.taps));
  });
  return measured_[key];
}

std::shared_ptr<const Measured> Measurer::fetch(const Part& part) {
  const Candidate& candidate = part.candidate;
  const std::string key = key_of(part);
  if (measured_.contains(key)) return measured_[key];
  if (recall_) return measured_[key] = std::make_shared<const Measured>(recall_(candidate, part.taps));
  // A table is read faster than its copy would be.
  const bool worth_caching = !candidate.reads_table();
  std::optional<Measured> measured = worth_caching ? read_cached(key) : std::nullopt;
  if (measured) {
    environment_.log(LogLevel::info, fmt::format("{}: features of {} samples taken from the cache",
                                                 candidate.graph.name, measured->samples.size()));
  } else {
    measured = run(part);
    try {
      if (worth_caching) write_cached(key, *measured);
    } catch (const std::exception& error) {
      environment_.log(LogLevel::warning, std::string("features are not cached: ") + error.what());
    }
  }
  return measured_[key] = std::make_shared<const Measured>(std::move(*measured));
}

std::map<std::uint64_t, cv::Mat> Measurer::pictures(const Candidate& candidate,
                                                    const std::set<std::uint64_t>& frames) {
  std::map<std::uint64_t, cv::Mat> pictures;
  if (recall_ || frames.empty() || candidate.graph.nodes[0].outputs[0].type.name != Frame::kPortType)
    return pictures;
  Plant plant = recording_plant(part_of(candidate.document, candidate.graph, {0}), environment_);
  Run run(plant, threads_);
  run.line(0).keep_only([&](const Sample& sample) { return frames.contains(sample.sequence); });
  auto next = frames.begin();
  const Line::Tap listening = run.line(0).tap({0, 0}, [&](const Tapped& tapped) {
    const std::uint64_t frame = *next++;
    if (tapped.value) pictures[frame] = thumbnail(*static_cast<const Frame*>(tapped.value.get()));
    if (next == frames.end()) run.stop();
  });
  run.start();
  while (!run.wait_for(std::chrono::hours(1))) {
  }
  return pictures;
}

}  // namespace oreflow::core
