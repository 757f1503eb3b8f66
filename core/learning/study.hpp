#pragma once

#include "learning/folds.hpp"
#include "learning/measurer.hpp"
#include "learning/pipeline.hpp"

namespace oreflow::core {

struct StudyOptions {
  std::string input;  // as the user named it
  LabelOptions labels;
  std::vector<std::string> known_classes;  // of a saved model
  Split split = Split::automatic;
  std::optional<int> folds;
  int threads = 1;
};

// Graphs, their measurements of one body of data, and its labels: all that fitting and scoring need.
class Study {
 public:
  // Reads the labels first, so that a wrong sheet is refused before the frames are measured.
  Study(std::vector<Plan> all_plans, const StudyOptions& given, Environment& shared, Measurer::Drive drive);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  // For a candidate that outlives the pipeline, and measures as one of the plans' does.
  Pipeline pipeline_for(const Candidate& candidate, const Plan& plan);
  const std::vector<Sample>& samples() const { return pipelines[0][0].measured().samples; }

  StudyOptions options;
  Environment& environment;
  Measurer measurer;
  std::vector<Plan> plans;
  Labels labels;
  std::optional<double> window_s;                // set where each row is the average of an assay's interval
  std::size_t outside_intervals = 0;             // samples
  std::vector<std::vector<Pipeline>> pipelines;  // by plan: its candidates for the task

 private:
  Task choose_task(const Matches& entries) const;
  // The column of the source's own record that holds the labels; empty where folder names do.
  std::string source_target() const;
  void label_rows(Task task);

  Matches matches_;  // by sample, before any averaging
  std::map<const Measured*, std::shared_ptr<const Measured>> averaged_;
};

}  // namespace oreflow::core
