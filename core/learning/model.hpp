// A trained graph, and the folder that holds it.
#pragma once

#include "learning/evaluation.hpp"
#include "learning/plan.hpp"

namespace oreflow::core {

// What one predictor of a model has learned.
struct ModelTarget {
  std::string predictor;  // its node
  Task task = Task::classification;
  std::string target;
  std::vector<std::string> classes;
  Scores scores;
  Cell trivial_answer;                               // the commonest class, or the mean
  std::vector<std::pair<std::string, Cell>> labels;  // source, label
};

// As a ModelTarget, it is that of the main predictor.
struct Model : ModelTarget {
  static constexpr int kFormat = 1;

  struct NodeSettings {
    std::string type;
    int version = 1;
    std::map<std::string, std::string> settings;  // those that shape features
    std::vector<std::string> inputs;
  };

  std::string graph;
  std::string id;  // of a loaded model: the checksum of its contents
  std::vector<ModelTarget> others;
  std::vector<std::string>
      choice;  // "node.parameter=value", for what a search or --set chose among the trainable nodes
  std::optional<double> window_s;             // features were averaged over intervals of this length
  double lag_s = 0;                           // of its labels
  std::map<std::string, NodeSettings> nodes;  // all upstream of the predictors, but the source
  FittedNodes fitted;

  std::string method;  // of the scores
  std::map<std::string, std::pair<double, double>> training_range;
  std::string input;
  std::string directory;            // where `recipe` was typed
  std::vector<std::string> recipe;  // the words after `oreflow train`

  // With the predictor of that target, if there is one, as the main one.
  Model about(const std::string& column) const;
};

// Atomic: at any moment the folder holds the earlier model or this one, whole. Other files stay.
void save_model(const Model& model, const std::filesystem::path& folder);
// Throws with the file and the cause.
Model load_model(const std::filesystem::path& folder);

}  // namespace oreflow::core
