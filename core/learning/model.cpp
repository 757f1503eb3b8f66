#include "learning/model.hpp"

#include <fmt/core.h>

#include <oreflow/json.hpp>

#include "learning/files.hpp"
#include "learning/summary.hpp"

namespace oreflow::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Model::NodeSettings, type, version, settings, inputs)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kIndex = "model.json";
constexpr const char* kDataPrefix = "fitted-";

// The program reads only the data file, which is named after its digest. The index points to it, and
// repeats for people what is not bulk.
json description(const Model& model) {
  return {{"format", Model::kFormat},
          {"graph", model.graph},
          {"task", model.task == Task::classification ? "classification" : "regression"},
          {"target", model.target},
          {"classes", model.classes},
          {"choice", model.choice},
          {"window_s", Cell(model.window_s)},
          {"nodes", model.nodes},
          {"method", model.method},
          {"scores", json::parse(scores_json(model.scores, model.task))},
          {"trivial_answer", model.trivial_answer},
          {"training_range", model.training_range},
          {"input", model.input},
          {"directory", model.directory},
          {"recipe", model.recipe}};
}

Model decoded(const json& data) {
  Model model{.graph = data.at("graph"),
              .task = data.at("task") == "regression" ? Task::regression : Task::classification,
              .target = data.at("target"),
              .classes = data.at("classes"),
              .choice = data.at("choice"),
              .window_s = data.at("window_s").get<Cell>().number(),
              .nodes = data.at("nodes"),
              .method = data.at("method"),
              .trivial_answer = data.at("trivial_answer").get<Cell>(),
              .training_range = data.at("training_range"),
              .input = data.at("input"),
              .directory = data.at("directory"),
              .recipe = data.at("recipe"),
              .labels = data.at("labels")};
  for (const auto& node : data.at("fitted").items())
    model.fitted[node.key()] = {node.value().at("numbers"), node.value().at("texts")};
  return model;
}

}  // namespace

void save_model(const Model& model, const fs::path& folder) {
  json index = description(model);
  json data = index;
  data["labels"] = model.labels;
  for (const auto& [name, state] : model.fitted)
    data["fitted"][name] = {{"numbers", state.number_entries}, {"texts", state.text_entries}};
  std::string bytes;
  json::to_cbor(data, bytes);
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
    const json index = json::parse(read_bytes(path));
    if (const int format = index.at("format"); format != Model::kFormat)
      throw std::domain_error(fmt::format("{} has format {}, and this program reads {}: upgrade oreflow",
                                          path.string(), format, Model::kFormat));
    const std::string name = fs::path(index.at("data").get<std::string>()).filename();
    const std::string bytes = read_bytes(folder / name);
    if (name != kDataPrefix + digest(bytes) + ".cbor")
      throw std::runtime_error(name + " does not match its checksum");
    return decoded(json::from_cbor(bytes));
  } catch (const std::domain_error&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("the model in {} is corrupt: {}", folder.string(), error.what()));
  }
}

}  // namespace oreflow::core
