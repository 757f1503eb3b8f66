#include "service/attendant.hpp"

#include <nlohmann/json.hpp>
#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>

#include "history/recorder.hpp"
#include "history/snapshot.hpp"
#include "learning/plan.hpp"

namespace oreflow::history {
namespace {

std::map<std::string, std::string> shareable_settings(const core::GraphNode& node, Scope scope) {
  auto settings = core::resolved_settings(node, scope);
  for (auto& [name, text] : settings) text = without_passwords(text);
  return settings;
}

Run describe(const core::RunningLine& running) {
  Run run{.graph = running.spec.graph, .model = running.spec.model};
  for (const core::Publication::Column& column : running.publication.columns())
    run.columns.push_back({column, column.node, column.only_learned_from});
  const core::Graph& graph = running.line.graph();
  for (const core::GraphNode& node : graph.nodes) {
    Run::Node& stored = run.nodes[node.name];
    stored = {.type = node.type_name,
              .version = node.type->version,
              .settings = shareable_settings(node, Scope::features),
              .site_settings = shareable_settings(node, Scope::site)};
    for (const auto& edges : node.edges)
      for (const core::Port port : edges)
        stored.inputs.push_back(port.node == 0 ? "the source"
                                               : graph.nodes[port.node].name + "." + graph.output(port).name);
  }
  return run;
}

class Historian : public core::Attendant {
 public:
  Historian(const core::RunningLine& running, const Settings& settings)
      : picture_every_s_(settings.picture_every_s),
        recorder_({.line = running.spec.name,
                   .folder = running.folder,
                   .run = describe(running),
                   .settings = settings,
                   .live = running.line.graph().nodes[0].setup.has_trait(kLive)},
                  running.environment.alarms, running.environment.log) {
    // A source gives its frame in any case, so the tap costs nothing until a picture is due.
    if (picture_every_s_ > 0 && running.line.graph().output({0, 0}).type.name == Frame::kPortType)
      tap_ = running.line.tap({0, 0}, [this](const core::Tapped& tapped) { on_frame(tapped); });
  }

  void on_row(const core::Row& row) override {
    recorder_.add(row);
    const Sample& sample = row.sample;
    const double time_s = sample.wall_clock && sample.time_s ? *sample.time_s : steady_time_s();
    if (!due_since_s_ || time_s < *due_since_s_ - picture_every_s_) due_since_s_ = time_s;
    // A good sample is typical, unless there is none for a long time.
    wants_picture_ = time_s >= *due_since_s_ + (row.verdict.quality == Quality::good ? 0 : picture_every_s_);
    latest_s_ = time_s;
  }

  nlohmann::json answer(const nlohmann::json& /*request*/) override {
    const Recorder::Counts counts = recorder_.counts();
    return {{"written", counts.written}, {"lost", counts.lost}};
  }

 private:
  // In turn with on_row.
  void on_frame(const core::Tapped& tapped) {
    if (!wants_picture_ || !tapped.value) return;
    wants_picture_ = false;
    due_since_s_ = latest_s_ + picture_every_s_;
    recorder_.add_picture(snapshot(*static_cast<const Frame*>(tapped.value.get())));
  }

  double picture_every_s_;
  std::optional<double> due_since_s_;
  double latest_s_ = 0;
  bool wants_picture_ = false;
  Recorder recorder_;
  core::Line::Tap tap_;
};

const core::AttendantKind kHistorian(
    {.asks = {"history"},
     .plant_keys = {"history"},
     .check = [](const core::LineSpec& spec, const core::Document& /*document*/,
                 core::Environment& /*environment*/) { read_settings(spec.options.find("history")); },
     .make = [](const core::RunningLine& running) -> std::unique_ptr<core::Attendant> {
       const Settings settings = read_settings(running.spec.options.find("history"));
       return running.spec.kept && settings.on ? std::make_unique<Historian>(running, settings) : nullptr;
     }});

}  // namespace
}  // namespace oreflow::history
