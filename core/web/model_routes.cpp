// Retraining from a line's history, and which model is in service. LINE_FOLDER/models holds a folder for
// each candidate, and the list of the models that were in service before.
#include <fmt/chrono.h>

#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>
#include <set>

#include "learning/files.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;
constexpr std::size_t kCandidatesShown = 8;
constexpr std::size_t kLogBytesShown = 2000;
constexpr const char* kOrder = "order.json";
constexpr const char* kScores = "scores.json";
constexpr const char* kRivalScores = "scores-of-model-in-service.json";

std::mutex promoting;

fs::path models_folder(const Call& call) { return call.folder() / "models"; }
fs::path earlier_file(const Call& call) { return models_folder(call) / "earlier.json"; }

// Null where it is absent.
json read_json(const fs::path& path) {
  if (!fs::exists(path)) return nullptr;
  json parsed = json::parse(core::read_bytes(path), nullptr, false);
  if (!parsed.is_object()) throw std::runtime_error(path.string() + " is damaged");
  return parsed;
}

void write_json(const fs::path& path, json object) {
  object["format"] = kFormat;
  core::replace_file(path, object.dump(2, ' ', false, json::error_handler_t::replace) + "\n");
}

std::vector<std::string> earlier_models(const Call& call) {
  const json file = read_json(earlier_file(call));
  return file.is_null() ? std::vector<std::string>() : file.at("models").get<std::vector<std::string>>();
}

// Named by their times, and newest first.
std::set<std::string, std::greater<>> candidate_ids(const Call& call) {
  std::set<std::string, std::greater<>> ids;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(models_folder(call), absent))
    if (entry.is_directory()) ids.insert(entry.path().filename());
  return ids;
}

bool is_in_service(const Call& call, const fs::path& model) {
  std::error_code absent;
  return fs::equivalent(model, call.line.model, absent);
}

json candidate(const Call& call, const std::string& id) {
  const fs::path folder = models_folder(call) / id;
  const bool training = call.room.trainer.busy_folder() == folder;
  const std::string log = fs::exists(folder / Trainer::kLog) ? core::read_bytes(folder / Trainer::kLog) : "";
  const json order = read_json(folder / kOrder);
  const json scores = read_json(folder / kScores);
  return {{"id", id},
          {"who", field(order, "who")},
          {"time_s", field(order, "time_s")},
          {"state", training           ? "training"
                    : scores.is_null() ? "failed"
                                       : "ready"},
          {"in_service", is_in_service(call, folder)},
          {"scores", scores},
          {"rival", field(order, "rival")},
          {"rival_scores", read_json(folder / kRivalScores)},
          {"log", log.substr(log.size() - std::min(log.size(), kLogBytesShown))}};
}

json model_in_service(const Call& call) {
  if (call.line.model.empty()) return nullptr;
  const json index = read_json(fs::path(call.line.model) / "model.json");
  json model{{"folder", call.line.model}};
  for (const char* key : {"target", "task", "classes", "scores"}) model[key] = field(index, key);
  // Classes are learned from the marked stretches, whatever their column was called at first.
  model["learns_from"] = model["task"] == "regression" ? model["target"] : "state";
  const Setting* assays = call.line.options.find("assays");
  if (const Setting* column = assays != nullptr ? assays->find("column") : nullptr;
      column != nullptr && model["task"] == "regression")
    model["learns_from"] = column->text;
  return model;
}

Response models(const Call& call) {
  json candidates = json::array();
  for (const std::string& id : candidate_ids(call))
    if (candidates.size() < kCandidatesShown) candidates.push_back(candidate(call, id));
  const std::vector<std::string> earlier = earlier_models(call);
  json record;
  try {
    if (!call.line.model.empty()) record = call.ask({{"ask", "model"}});
  } catch (const Refusal&) {
    // A line that is down can still be given another model.
  }
  return json_response({{"in_service", model_in_service(call)},
                        {"record", record},
                        {"earlier", earlier.empty() ? json() : json(earlier.back())},
                        {"candidates", candidates}});
}

// Each value is joined to its option, so that none can be read as another option. Every user of the machine
// can see these words, and no camera is opened, so they hold no password.
std::vector<std::string> common_words(const Call& call, const json& body) {
  const core::LineSpec& line = call.line;
  // Where another process has the line's folder, this one's has a number added.
  const std::string copy = call.folder().filename().string().substr(core::folder_name(line.name).size());
  std::vector<std::string> words{
      line.graph.starts_with('-') ? "./" + line.graph : line.graph, "--input=history:" + line.name + copy,
      "--state=" + call.room.desk.state().root().string(), "--threads=1", "--json"};
  const core::Document document = call.room.desk.document(line.name);
  for (const core::Override& given : line.overrides)
    if (given.applies_to(document) && given.key != "input" && given.key != "output" &&
        !given.value.flow_text().empty())
      words.push_back("--set=" + given.key + "=" + without_passwords(given.value.flow_text()));
  const std::string usual = text_in(model_in_service(call), "learns_from");
  words.push_back("--target=" + (body.contains("target") ? text_in(body, "target") : usual));
  if (body.contains("lag_s")) words.push_back(fmt::format("--lag={}", number_in(body, "lag_s")));
  return words;
}

Response train(const Call& call) {
  if (call.line.model.empty()) throw Refusal(409, "this line's graph has no model to train");
  const json body = call.body();
  const double now_s = wall_time_s();
  const std::string id = fmt::format("{:%Y%m%d-%H%M%S}", fmt::gmtime(static_cast<std::time_t>(now_s)));
  const fs::path folder = models_folder(call) / id;
  const auto step = [&](const char* command, const std::string& model, const char* result) {
    std::vector<std::string> words = common_words(call, body);
    words.insert(words.begin(), command);
    words.push_back("--model=" + model);
    return Trainer::Step{words, result};
  };
  if (fs::exists(folder) || !call.room.trainer.start(folder, {step("train", folder, kScores),
                                                              step("eval", call.line.model, kRivalScores)}))
    throw Refusal(409, "another model is being trained: try again when it is done");
  write_json(folder / kOrder, {{"who", call.person->name}, {"time_s", now_s}, {"rival", call.line.model}});
  call.audit("train", "began to train the model " + id, {{"model", folder}, {"options", body}});
  return json_response({{"id", id}}, 202);
}

void put_in_service(const Call& call, const std::string& model, const std::vector<std::string>& earlier,
                    const char* event) {
  try {
    call.room.desk.change(call.line.name, {}, model);
  } catch (const std::runtime_error& error) {
    throw Refusal(409, error.what());
  }
  call.audit(event, fmt::format("put the model {} in service, in place of {}", model, call.line.model),
             {{"model", model}, {"earlier", call.line.model}});
  write_json(earlier_file(call), {{"models", earlier}});
}

Response promote(const Call& call) {
  const std::scoped_lock lock(promoting);
  const std::string id = text_in(call.body(), "id");
  if (!candidate_ids(call).contains(id)) throw Refusal(404, "there is no such candidate");
  const json found = candidate(call, id);
  if (found["state"] != "ready" || found["in_service"] == true)
    throw Refusal(409, "that candidate is not ready, or is in service already");
  std::vector<std::string> earlier = earlier_models(call);
  earlier.push_back(fs::absolute(call.line.model));
  put_in_service(call, models_folder(call) / id, earlier, "promote");
  return json_response(json::object());
}

Response roll_back(const Call& call) {
  const std::scoped_lock lock(promoting);
  std::vector<std::string> earlier = earlier_models(call);
  if (earlier.empty()) throw Refusal(409, "there is no earlier model to go back to");
  const std::string model = earlier.back();
  earlier.pop_back();
  put_in_service(call, model, earlier, "roll_back");
  return json_response(json::object());
}

const Routes kRoutes{{"GET", "api/lines/{line}/models", Access::viewer, models},
                     {"POST", "api/lines/{line}/models/train", Access::plant_operator, train},
                     {"POST", "api/lines/{line}/models/promote", Access::plant_operator, promote, true},
                     {"POST", "api/lines/{line}/models/roll-back", Access::plant_operator, roll_back, true}};

}  // namespace
}  // namespace oreflow::web
