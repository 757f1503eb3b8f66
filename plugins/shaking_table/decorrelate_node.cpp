#include <algorithm>
#include <opencv2/core.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/trainable.hpp>

namespace oreflow::shaking_table {
namespace {

constexpr std::size_t kMaxFeatures = 256;

// ZCA whitening: of all ways to decorrelate, it keeps each column most like the one that it is named after.
class Decorrelate : public Trainable {
 public:
  void fit(const Dataset& data) override {
    if (data.features.empty() || data.features.size() > kMaxFeatures)
      throw std::runtime_error("it takes 1 to " + std::to_string(kMaxFeatures) + " features");
    cv::Mat1d rows;
    for (std::size_t i = 0; i < data.rows; ++i) {
      const cv::Mat row = cv::Mat(std::vector(data.row(i).begin(), data.row(i).end()), true).t();
      if (cv::checkRange(row)) rows.push_back(row);
    }
    if (rows.rows < 2) throw std::runtime_error("it needs two rows without an empty cell");
    cv::Mat1d covariance;
    cv::calcCovarMatrix(rows, covariance, mean_, cv::COVAR_NORMAL | cv::COVAR_ROWS | cv::COVAR_SCALE);
    const cv::Mat standardise = inverse_roots(covariance.diag(), 1e-300);
    cv::Mat variances;
    cv::Mat axes;
    cv::eigen(standardise * covariance * standardise, variances, axes);
    transform_ = standardise * axes.t() * inverse_roots(variances + *floor_, *floor_) * axes;
    features_ = data.features;
  }

  void save(FittedState& state) const override {
    state.text_entries["features"] = features_;
    state.number_entries["mean"].assign(mean_.begin(), mean_.end());
    state.number_entries["transform"].assign(transform_.begin(), transform_.end());
  }

  void load(const FittedState& state) override {
    features_ = state.texts("features");
    const std::size_t count = features_.size();
    mean_ = cv::Mat(state.numbers("mean", count), true).reshape(1, 1);
    transform_ = cv::Mat(state.numbers("transform", count * count), true).reshape(1, static_cast<int>(count));
  }

  void prepare(Setup& setup) override {
    reader_ = FeatureReader(features_, setup.input_columns);
    for (const std::string& name : features_.empty() ? names_of(setup.input_columns) : features_)
      setup.add_column({name, "what is its own, in deviations"});
  }

  Record operator()(const Record& record) const {
    if (features_.empty()) throw Fatal("the node is not trained: give a model");
    std::vector<double> values(features_.size());
    reader_.read(record, values);
    const int count = transform_.cols;
    Record result;
    for (int column = 0; column < count; ++column) {
      double sum = 0;
      for (int i = 0; i < count; ++i) sum += (values[i] - mean_(i)) * transform_(i, column);
      result.set(column, sum);
    }
    return result;
  }

 private:
  // As a diagonal matrix.
  static cv::Mat inverse_roots(const cv::Mat& values, double least) {
    cv::Mat roots;
    cv::sqrt(cv::max(values, least), roots);
    return cv::Mat::diag(1 / roots);
  }

  Param<double> floor_{this,
                       "floor",
                       0.03,
                       {1e-6, 100},
                       "added to each direction's variance, so that one of mere noise stays small"};
  std::vector<std::string> features_;
  cv::Mat1d mean_;
  cv::Mat1d transform_;
  FeatureReader reader_;
};

OREFLOW_NODE(
    Decorrelate, "filter.decorrelate",
    "Takes out what features have in common, so that a kernel sees their differences. One empty input "
    "empties all");

}  // namespace
}  // namespace oreflow::shaking_table
