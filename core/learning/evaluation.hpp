// The verdict on one or more graphs: what `eval` prints, and all that its report shows.
#pragma once

#include <opencv2/core/mat.hpp>
#include <oreflow/trainable.hpp>

namespace oreflow::core {

struct Scores {
  std::size_t rows = 0;
  // Classes. f1 is the harmonic mean of macro precision and macro recall.
  double accuracy = 0;
  double macro_precision = 0;
  double macro_recall = 0;
  double f1 = 0;
  std::vector<std::vector<std::size_t>> confusion;  // [true][predicted]
  // Numbers. NaN where undefined.
  double rmse = 0;
  double mae = 0;
  double mape = 0;  // per cent
  double r2 = 0;

  double mse() const { return rmse * rmse; }
};

// What a model said of a labelled row that it had not learned from.
struct Prediction {
  std::uint64_t frame = 0;
  std::string_view source;  // the study keeps it
  std::optional<double> time_s;
  int fold = 0;
  double truth = 0;  // a number, or a position in Evaluation::classes
  double predicted = 0;
  std::optional<double> confidence;
  std::optional<int> cluster;  // from a mixture
  bool uncertain = false;
  std::size_t row = 0;  // position among the samples, or among the intervals averaged from them
};

struct Rival {
  std::string name;  // "majority class", "training mean", "last assay"
  Scores scores;
};

// How one method of tuning did.
struct SearchVerdict {
  std::string method;
  Scores scores;
  double cpu_s = 0;             // of all folds
  std::size_t evaluations = 0;  // likewise
  // The least inner error (RMSE, or share wrong) at the start and after each iteration, as a mean of the
  // folds.
  std::vector<double> curve;
};

struct Evaluation;

struct GraphVerdict {
  std::string graph;
  Scores scores;
  std::vector<double> fold_scores;  // accuracy or RMSE
  std::vector<Rival> rivals;
  std::vector<std::string> warnings;            // such as that a rival wins
  std::map<std::string, std::size_t> left_out;  // rows, by reason
  std::vector<std::string> chosen;              // by fold: the settings that a search picked
  std::vector<Prediction> predictions;          // in the order of the data
  std::vector<SearchVerdict> searches;          // the first made the predictions
  std::vector<std::size_t> screened;            // by fold: training rows beyond the box plots' whiskers
  std::vector<Evaluation> others;               // of this graph alone, on each of its other targets

  // Only for a report.
  std::vector<std::string> features;
  std::vector<double> values;         // a row of features for each prediction; NaN where empty
  std::vector<std::string> selected;  // what a selector keeps of all the data, best first
  std::vector<std::pair<std::size_t, double>> sweep;  // features kept; accuracy or RMSE
  std::size_t sweep_rows = 0;                         // set where it used a sample of the rows
  std::vector<std::size_t> worst;                     // positions in `predictions`, worst first
  std::map<std::uint64_t, cv::Mat> pictures;          // of those, by frame; small, BGR; none for a table
};

struct Evaluation {
  std::string input;
  bool simulated = false;
  bool wall_clock = false;  // times count from the Unix epoch
  Task task = Task::classification;
  std::string target;
  std::vector<std::string> classes;
  std::string method;                // in words: "5 folds by clip", "the model in ..."
  std::vector<GraphVerdict> graphs;  // best first
};

}  // namespace oreflow::core
