// A trained graph, and the folder that holds it.
#pragma once

#include "learning/evaluation.hpp"
#include "learning/plan.hpp"

namespace oreflow::core {

struct Model {
  static constexpr int kFormat = 1;

  struct NodeSettings {
    std::string type;
    int version = 1;
    std::map<std::string, std::string> settings;  // those that shape features
    std::vector<std::string> inputs;
  };

  std::string graph;
  Task task = Task::classification;
  std::string target;
  std::vector<std::string> classes;
  std::vector<std::string>
      choice;  // "node.parameter=value", for what a search or --set chose among the trainable nodes
  std::optional<double> window_s;             // features were averaged over intervals of this length
  std::map<std::string, NodeSettings> nodes;  // all upstream of the predictor, but the source
  FittedNodes fitted;

  std::string method;  // of the scores
  Scores scores;
  Cell trivial_answer;  // the commonest class, or the mean
  std::map<std::string, std::pair<double, double>> training_range;
  std::string input;
  std::string directory;                             // where `recipe` was typed
  std::vector<std::string> recipe;                   // the words after `oreflow train`
  std::vector<std::pair<std::string, Cell>> labels;  // source, label
};

// Atomic: at any moment the folder holds the earlier model or this one, whole. Other files stay.
void save_model(const Model& model, const std::filesystem::path& folder);
// Throws with the file and the cause.
Model load_model(const std::filesystem::path& folder);

}  // namespace oreflow::core
