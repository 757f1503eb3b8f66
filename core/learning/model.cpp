#include "learning/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/json.hpp>

#include "learning/cbor.hpp"
#include "learning/files.hpp"
#include "learning/summary.hpp"

namespace oreflow::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Model::NodeSettings, type, version, settings, inputs)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kIndex = "model.json";
constexpr const char* kDataPrefix = "fitted-";
constexpr std::uintmax_t kMostIndexBytes = std::uintmax_t{64} << 20U;
constexpr std::uintmax_t kMostDataBytes = std::uintmax_t{2} << 30U;

json encoded(const ModelTarget& part, bool with_labels) {
  json object{{"predictor", part.predictor},
              {"task", part.task == Task::classification ? "classification" : "regression"},
              {"target", part.target},
              {"classes", part.classes},
              {"scores", json::parse(scores_json(part.scores, part.task))},
              {"trivial_answer", part.trivial_answer}};
  if (with_labels) object["labels"] = part.labels;
  return object;
}

// The program reads only the data file, which is named after its digest. The index points to it, and
// repeats for people what is not bulk.
json description(const Model& model, bool with_labels) {
  json object = encoded(model, with_labels);
  object.update({{"format", Model::kFormat},
                 {"graph", model.graph},
                 {"choice", model.choice},
                 {"window_s", Cell(model.window_s)},
                 {"lag_s", model.lag_s},
                 {"nodes", model.nodes},
                 {"method", model.method},
                 {"training_range", model.training_range},
                 {"input", model.input},
                 {"directory", model.directory},
                 {"recipe", model.recipe}});
  for (const ModelTarget& other : model.others) object["others"].push_back(encoded(other, with_labels));
  return object;
}

ModelTarget decoded_target(const json& data) {
  const json& scores = data.at("scores");
  const auto score = [&](const char* name) { return scores.value(name, Cell()).number().value_or(NAN); };
  return {.predictor = data.value("predictor", ""),
          .task = data.at("task") == "regression" ? Task::regression : Task::classification,
          .target = data.at("target"),
          .classes = data.at("classes"),
          .scores = {.rows = scores.at("rows"),
                     .accuracy = score("accuracy"),
                     .macro_precision = score("macro_precision"),
                     .macro_recall = score("macro_recall"),
                     .f1 = score("f1"),
                     .rmse = score("rmse"),
                     .mae = score("mae"),
                     .mape = score("mape"),
                     .r2 = score("r2")},
          .trivial_answer = data.at("trivial_answer").get<Cell>(),
          .labels = data.at("labels")};
}

void check(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("its {} cannot be right", what));
}

void check_target(const ModelTarget& part, const Model& model) {
  const auto fits = [&](const Cell& label) {
    if (part.task == Task::regression) return label.number().has_value();
    return label.text() != nullptr && std::ranges::count(part.classes, *label.text()) > 0;
  };
  check(part.predictor.empty() || model.fitted.contains(part.predictor), "predictor");
  check(part.task == Task::regression ? part.classes.empty()
                                      : part.classes.size() >= 2 && part.classes.size() <= 1000,
        "classes");
  check(fits(part.trivial_answer), "trivial_answer");
  check(std::ranges::all_of(part.labels, [&](const auto& label) { return fits(label.second); }), "labels");
}

std::string read_at_most(const fs::path& path, std::uintmax_t most_bytes) {
  std::error_code told_later;
  if (const auto size = fs::file_size(path, told_later); !told_later && size > most_bytes)
    throw std::runtime_error(
        fmt::format("{} is past the limit of {} MiB", path.filename().string(), most_bytes >> 20U));
  return read_bytes(path);
}

// Only its format and the name of the data are read. The rest is for people.
json read_index(const fs::path& path) {
  const auto shallow = [](int depth, json::parse_event_t /*event*/, const json& /*parsed*/) {
    if (depth > 16) throw std::runtime_error(fmt::format("{} is nested too deeply", kIndex));
    return depth <= 1;
  };
  return json::parse(read_at_most(path, kMostIndexBytes), shallow);
}

Model decoded(const json& data) {
  Model model{decoded_target(data)};
  data.at("graph").get_to(model.graph);
  data.at("choice").get_to(model.choice);
  model.window_s = data.at("window_s").get<Cell>().number();
  model.lag_s = data.value("lag_s", 0.0);
  data.at("nodes").get_to(model.nodes);
  data.at("method").get_to(model.method);
  data.at("training_range").get_to(model.training_range);
  data.at("input").get_to(model.input);
  data.at("directory").get_to(model.directory);
  data.at("recipe").get_to(model.recipe);
  for (const json& other : data.value("others", json::array())) model.others.push_back(decoded_target(other));
  for (const auto& node : data.at("fitted").items())
    model.fitted[node.key()] = {node.value().at("numbers"), node.value().at("texts")};
  check_target(model, model);
  for (const ModelTarget& other : model.others) check_target(other, model);
  check(model.window_s.value_or(1) > 0, "window_s");
  check(std::isfinite(model.lag_s), "lag_s");
  return model;
}

}  // namespace

Model Model::about(const std::string& column) const {
  Model model = *this;
  for (ModelTarget& other : model.others)
    if (other.target == column && model.target != column) std::swap<ModelTarget>(model, other);
  return model;
}

void save_model(const Model& model, const fs::path& folder) {
  json index = description(model, false);
  json data = description(model, true);
  for (const auto& [name, state] : model.fitted)
    data["fitted"][name] = {{"numbers", state.number_entries}, {"texts", state.text_entries}};
  std::string bytes;
  json::to_cbor(data, bytes);
  if (bytes.size() > kMostDataBytes)
    throw std::runtime_error("the model is past the limit of 2 GiB: set max_rows, or use fewer features");
  const std::string name = kDataPrefix + digest(bytes) + ".cbor";
  index["data"] = name;
  replace_file(folder / name, bytes);
  replace_file(folder / kIndex, index.dump(2, ' ', false, json::error_handler_t::replace) + "\n");
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string other = entry.path().filename().string();
    if (other != name && other.size() == name.size() && other.starts_with(kDataPrefix)) fs::remove(entry);
  }
}

Model load_model(const fs::path& folder) {
  const fs::path path = folder / kIndex;
  if (!fs::exists(path))
    throw std::runtime_error(fmt::format("{} is not a model, as it has no {}: make one with `oreflow train`",
                                         folder.string(), kIndex));
  try {
    const json index = read_index(path);
    if (const auto format = index.at("format").get<double>(); format != Model::kFormat)
      throw std::domain_error(fmt::format("{} has format {}, and this program reads {}: upgrade oreflow",
                                          path.string(), format, Model::kFormat));
    const std::string name = fs::path(index.at("data").get<std::string>()).filename();
    const std::string bytes = read_at_most(folder / name, kMostDataBytes);
    if (name != kDataPrefix + digest(bytes) + ".cbor")
      throw std::runtime_error(name + " does not match its checksum");
    Model model = decoded(parse_cbor(bytes));
    model.id = fs::path(name).stem().string().substr(std::string_view(kDataPrefix).size());
    return model;
  } catch (const std::domain_error&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("the model in {} is corrupt: {}", folder.string(), error.what()));
  }
}

}  // namespace oreflow::core
