// Shows a line's insides to the control room. The line is tapped only while somebody keeps asking.
#include <fmt/format.h>

#include <oreflow/json.hpp>
#include <oreflow/waiting.hpp>
#include <thread>

#include "service/attendant.hpp"
#include "web/live_picture.hpp"

namespace oreflow::web {
namespace {

using nlohmann::json;

constexpr double kLeaseS = 6;
constexpr double kMaxPatienceS = 10;
constexpr std::size_t kMaxViews = 24;
constexpr std::size_t kMaxVectorLength = 4096;

class Onlooker : public core::Attendant {
 public:
  explicit Onlooker(core::Line& line) : line_(line) {}

  json answer(const json& request) override {
    const double patience_s = std::clamp(request.value("wait_s", 0.0), 0.0, kMaxPatienceS);
    if (request.at("ask") == "picture") return picture(request, patience_s);
    if (request.at("ask") == "output") return output(request.at("node"), patience_s);
    const std::scoped_lock lock(mutex_);
    std::uint64_t encoded = 0;
    for (const auto& [key, view] : views_) encoded += view.picture ? view.picture->encoded_count() : 0;
    return {{"views", views_.size()}, {"pictures_encoded", encoded}};
  }

 private:
  struct View {
    std::shared_ptr<LivePicture> picture;
    std::shared_ptr<PortWatch> outputs;
    double until_s = 0;
  };

  View lease(const std::string& key, double extra_s, const std::function<View()>& open) {
    const std::scoped_lock lock(mutex_);
    auto found = views_.find(key);
    if (found == views_.end()) {
      if (views_.size() >= kMaxViews)
        throw std::runtime_error("too many different views of this line are open");
      found = views_.emplace(key, open()).first;
      if (!closer_.joinable())
        closer_ = std::jthread([this](const std::stop_token& stop) { close_views(stop); });
      opened_.notify_one();
    }
    View& view = found->second;
    view.until_s = std::max(view.until_s, steady_time_s() + kLeaseS + extra_s);
    return view;
  }

  void close_views(const std::stop_token& stop) {
    while (pause_for(1, stop)) {
      std::unique_lock lock(mutex_);
      std::erase_if(views_, [](const auto& entry) {
        const View& view = entry.second;
        const bool in_use = view.picture.use_count() > 1 || view.outputs.use_count() > 1;
        return !in_use && view.until_s < steady_time_s();
      });
      opened_.wait(lock, stop, [this] { return !views_.empty(); });
    }
  }

  json picture(const json& request, double patience_s) {
    const LivePicture::Choice choice{request.value("frame", ""),
                                     request.value("layers", std::vector<std::string>()),
                                     request.value("small", false)};
    const std::string key =
        fmt::format("{} {} {}", choice.frame, fmt::join(choice.layers, ","), choice.small);
    const auto open = [&] { return View{.picture = std::make_shared<LivePicture>(line_, choice)}; };
    const std::shared_ptr<LivePicture> live = lease(key, 0, open).picture;
    const auto encoded = live->latest(patience_s);
    json answer{{"pause_s", live->pause_s()}};
    lease(key, live->pause_s(), open);
    if (!encoded) return answer;
    const std::string id = fmt::format("{:.0f}", encoded->steady_s * 1e6);
    answer.update({{"id", id},
                   {"age_s", steady_time_s() - encoded->steady_s},
                   {"width_px", encoded->width_px},
                   {"height_px", encoded->height_px},
                   {"layers", encoded->layers}});
    if (request.value("after", "") != id) answer["jpeg"] = json::binary(encoded->jpeg);
    return answer;
  }

  json output(const std::string& name, double patience_s) {
    const std::vector<core::GraphNode>& nodes = line_.graph().nodes;
    const auto node = std::ranges::find(nodes, name, &core::GraphNode::name);
    if (node == nodes.end()) throw std::invalid_argument("the line has no node '" + name + "'");
    json answer{{"node", name}, {"frame", nullptr}, {"columns", json::array()}};
    if (!node->type->result) return answer;

    const auto position = static_cast<std::size_t>(node - nodes.begin());
    std::vector<core::Port> ports{{position, 0}};
    for (std::size_t i = 1; i < node->outputs.size(); ++i)
      if (node->outputs[i].type.name == Record::kPortType) ports.push_back({position, i});
    const auto open = [&] { return View{.outputs = std::make_shared<PortWatch>(line_, ports, true)}; };
    const auto seen = lease(name, 0, open).outputs->latest(patience_s);
    if (!seen) return answer;

    answer.update({{"frame", seen->sample.sequence},
                   {"age_s", steady_time_s() - seen->steady_s},
                   {"quality", name_of(seen->verdict.quality)},
                   {"reason", seen->verdict.reason}});
    for (std::size_t i = 0; i < ports.size(); ++i)
      if (node->outputs[ports[i].output].type.name == Record::kPortType)
        answer["columns"] =
            cells(node->setup.output_columns, static_cast<const Record*>(seen->values[i].get()));
    return answer;
  }

  static json cells(const Columns& columns, const Record* record) {
    json all = json::array();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      Cell cell = record != nullptr ? (*record)[i] : Cell();
      if (const auto* vector = cell.vector(); vector != nullptr && vector->size() > kMaxVectorLength)
        cell = std::vector<double>(vector->begin(), vector->begin() + kMaxVectorLength);
      all.push_back({{"name", columns[i].name},
                     {"help", columns[i].help},
                     {"kind", name_of(columns[i].kind)},
                     {"value", cell}});
    }
    return all;
  }

  core::Line& line_;
  std::mutex mutex_;
  std::condition_variable_any opened_;
  std::map<std::string, View> views_;
  std::jthread closer_;
};

void check_show(const core::LineSpec& spec, const core::Document& /*document*/,
                core::Environment& /*environment*/) {
  std::vector<std::string> names;
  if (const Setting* show = spec.options.find("show")) read(*show, names);
}

// A slip in a tile is no reason to keep a line from running.
void warn_of_unknown_shown(const core::RunningLine& running) {
  std::vector<std::string> shown;
  if (const Setting* show = running.spec.options.find("show")) read(*show, shown);
  std::vector<std::string> names;
  for (const auto& column : running.publication.columns())
    if (!column.only_learned_from) names.push_back(column.name);
  for (const std::string& name : shown)
    if (std::ranges::count(names, name) == 0)
      running.environment.log(LogLevel::warning,
                              fmt::format("{}: show: the line has no column '{}'{}", running.spec.name, name,
                                          suggestion(name, names)));
}

const core::AttendantKind kOnlooker({.asks = {"picture", "output", "watching"},
                                     .plant_keys = {"show"},
                                     .check = check_show,
                                     .make = [](const core::RunningLine& running) {
                                       warn_of_unknown_shown(running);
                                       return std::unique_ptr<core::Attendant>(new Onlooker(running.line));
                                     }});

}  // namespace
}  // namespace oreflow::web
