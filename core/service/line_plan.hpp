#pragma once

#include "graph/plant.hpp"
#include "service/roster.hpp"

namespace oreflow::core {

struct Model;

// All that it takes to make a line. A restart makes it again from this, whatever has become of its files.
struct LinePlan {
  LineSpec spec;
  Document document;
  std::shared_ptr<const Model> model;
  std::string fingerprint;  // differs whenever the line would
};

// Makes and prepares the nodes, fitted if there is a model. Of use only if no error was added.
Graph make_graph(const LinePlan& plan, Environment& environment, Errors& errors);

struct CheckedLine {
  std::shared_ptr<const LinePlan> plan;
  Graph graph;  // of a line with its own process: only the names of its nodes, their claims and the source's
                // traits
};

// Checks lines, reading each model once.
class LineChecker {
 public:
  // Unless `to_run`, a trainable graph may lack its model.
  LineChecker(Environment& environment, bool to_run) : environment_(environment), to_run_(to_run) {}

  // Each is of use only if it adds no error.
  CheckedLine check(const Draft& draft, Errors& errors);
  CheckedLine check_again(const std::shared_ptr<const LinePlan>& plan, Errors& errors);
  // What no line can tell alone: two writers of one file, followers of other lines.
  void check_together(std::vector<CheckedLine>& lines, bool together, Errors& errors);
  bool has_read_a_model() const { return !models_.empty(); }

 private:
  Graph check_here(LinePlan& plan, bool may_lack_learner, Errors& errors);
  std::string fingerprint_of(const LinePlan& plan);

  Environment& environment_;
  bool to_run_;
  std::map<std::string, std::shared_ptr<const Model>> models_;
  std::map<std::string, std::string> digests_;  // of models' folders
};

// "file:line:column: cause", a line for each.
std::string errors_text(const Errors& errors);

}  // namespace oreflow::core
