#pragma once

#include <list>

#include "learning/archive.hpp"
#include "learning/measurer.hpp"
#include "learning/validation.hpp"

namespace oreflow::core {

struct StudyOptions {
  std::string input;  // as the user named it
  LabelOptions labels;
  std::vector<std::string> known_classes;  // of a saved model
  Split split = Split::automatic;
  std::optional<int> folds;
  int threads = 1;
  std::shared_ptr<Archive> archive;  // if set, it is the data, and no graph is run
  Measurer::Spread spread;           // if set, it does the measuring
  bool needs_every_target = true;    // otherwise a further target without labels is passed over
};

// Graphs, their measurements of one body of data, and its labels: all that fitting and scoring need.
class Study {
 public:
  // Reads the labels first, so that a wrong sheet is refused before the frames are measured.
  Study(std::vector<Plan> all_plans, const StudyOptions& given, Environment& shared, Measurer::Drive drive);
  Study(std::vector<Plan> all_plans, StudyOptions given, Environment& shared,
        std::shared_ptr<Measurer> measuring, Log messages);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  // For a candidate that outlives the pipeline, and measures as one of the plans' does.
  Pipeline pipeline_for(const Candidate& candidate, const Plan& plan);
  const std::vector<Sample>& samples() const { return pipelines[0][0].measured().samples; }

  StudyOptions options;
  Environment& environment;
  Log log;
  std::shared_ptr<Measurer> measurer;
  std::vector<Plan> plans;
  Labels labels;
  std::optional<double> window_s;                // set where each row is the average of an assay's interval
  std::size_t outside_intervals = 0;             // samples
  std::vector<std::vector<Pipeline>> pipelines;  // by plan: its candidates for the task
  std::vector<std::list<Study>> others;          // by plan: a study of each of its `others`
  std::map<std::size_t, Fit> whole_fits;         // by plan: on all rows, once that has been needed

 private:
  Task match_input();
  Task match_archive();
  void study_others(Plan& plan);
  Task choose_task(const Matches& entries) const;
  // The column of the source's own record that holds the labels; empty where folder names do.
  std::string source_target() const;
  void label_rows(Task task);

  Matches matches_;  // by sample, before any averaging
  std::map<const Measured*, std::shared_ptr<const Measured>> averaged_;
};

}  // namespace oreflow::core
