#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <oreflow/sampling.hpp>

#include "report/sections.hpp"
#include "report/tsne.hpp"

namespace oreflow::core::report {
namespace {

constexpr std::size_t kFewestRows = 5;
constexpr std::size_t kMostRows = 700;
constexpr std::size_t kBands = 5;

// What the model sees: the selected features, or else all.
std::vector<std::size_t> mapped_features(const GraphVerdict& verdict) {
  std::vector<std::size_t> all;
  std::vector<std::size_t> selected;
  for (const std::string& name : verdict.features) {
    if (std::ranges::count(verdict.selected, name) > 0) selected.push_back(all.size());
    all.push_back(all.size());
  }
  return selected.empty() ? all : selected;
}

// An empty value gets the mean.
cv::Mat standardised(const Subject& subject, const std::vector<std::size_t>& rows,
                     const std::vector<std::size_t>& features) {
  cv::Mat_<float> matrix(static_cast<int>(rows.size()), static_cast<int>(features.size()));
  for (int column = 0; column < matrix.cols; ++column) {
    std::vector<double> known;
    for (const std::size_t row : rows)
      if (const double value = subject.value(row, features[column]); std::isfinite(value))
        known.push_back(value);
    cv::Scalar mean;
    cv::Scalar deviation;
    if (!known.empty()) cv::meanStdDev(known, mean, deviation);
    for (int row = 0; row < matrix.rows; ++row) {
      const double score = (subject.value(rows[row], features[column]) - mean[0]) / deviation[0];
      matrix(row, column) = std::isfinite(score) ? static_cast<float>(score) : 0;
    }
  }
  return matrix;
}

struct Group {
  std::string name;
  std::string colour;
  std::vector<Point> points;
};
using Groups = std::map<double, Group>;

class Map {
 public:
  Map(const Subject& subject, const std::vector<std::size_t>& rows, std::vector<Point> points)
      : subject_(subject), points_(std::move(points)) {
    for (const std::size_t row : rows) predictions_.push_back(&subject.verdict.predictions[row]);
  }

  Groups by_class() const {
    return grouped([](const Prediction& one) { return one.truth; },
                   [&](double truth) {
                     return Group{subject_.answer(truth), class_colour(std::lround(truth))};
                   });
  }

  Groups by_band() const {
    Axis range;
    for (const Prediction* prediction : predictions_) range.include(prediction->truth);
    const double width = std::max((range.high - range.low) / kBands, 1e-300);
    return grouped(
        [&](const Prediction& one) {
          return std::min(std::floor((one.truth - range.low) / width), kBands - 1.0);
        },
        [&](double band) {
          static constexpr std::array kViridis{"#e8c800", "#5ec962", "#21918c", "#3b528b", "#440154"};
          return Group{figure(range.low + band * width) + " to " + figure(range.low + (band + 1) * width),
                       kViridis.at(std::lround(band))};
        });
  }

  Groups by_cluster() const {
    return grouped([](const Prediction& one) { return one.cluster ? *one.cluster : NAN; },
                   [](double cluster) {
                     return Group{figure(cluster), class_colour(std::lround(cluster))};
                   });
  }

  std::string drawn(const Groups& groups, const std::string& title, bool with_mistakes, int width) const {
    Axis across{.kind = Axis::Kind::bare};
    Axis up{.kind = Axis::Kind::bare};
    std::vector<Point> mistakes;
    for (std::size_t position = 0; position < points_.size(); ++position) {
      across.include(points_[position].x);
      up.include(points_[position].y);
      if (with_mistakes && is_mistake(*predictions_[position])) mistakes.push_back(points_[position]);
    }
    Plot plot(across, up, width, 440);
    std::string legend;
    for (const auto& entry : groups) {
      plot.dots(entry.second.points, entry.second.colour, 3.2);
      legend += legend_entry(entry.second.colour, entry.second.name);
    }
    plot.rings(mistakes);
    if (!mistakes.empty())
      legend += legend_entry(kInk, subject_.classifies() ? "mistake" : "error over twice the RMSE", "○");
    // So many colours cannot be told apart.
    if (groups.size() > 8)
      for (const auto& entry : groups) plot.label(middle_of(entry.second.points), entry.second.name);
    return fmt::format(R"(<figure style="width:{}px">{}<figcaption>{}: {}</figcaption></figure>)", width,
                       plot.svg("t-SNE map"), title, legend);
  }

 private:
  template <class Key, class Describe>
  Groups grouped(Key key_of, Describe describe) const {
    Groups groups;
    for (std::size_t position = 0; position < points_.size(); ++position) {
      const double key = key_of(*predictions_[position]);
      if (!std::isfinite(key)) continue;
      if (!groups.contains(key)) groups[key] = describe(key);
      groups[key].points.push_back(points_[position]);
    }
    return groups;
  }

  static Point middle_of(std::vector<Point> points) {
    std::ranges::sort(points, {}, &Point::x);
    return points[points.size() / 2];
  }

  bool is_mistake(const Prediction& prediction) const {
    return std::abs(prediction.predicted - prediction.truth) >
           (subject_.classifies() ? 0 : 2 * subject_.verdict.scores.rmse);
  }

  const Subject& subject_;
  std::vector<Point> points_;
  std::vector<const Prediction*> predictions_;
};

}  // namespace

std::string maps(const Subject& subject) {
  const std::vector<std::size_t> rows = spread_sample(subject.verdict.predictions.size(), kMostRows);
  if (!subject.has_features() || rows.size() < kFewestRows) return "";
  const std::vector<std::size_t> features = mapped_features(subject.verdict);
  const Map map(subject, rows, tsne(standardised(subject, rows, features)));
  const Groups clusters = map.by_cluster();
  const int width = clusters.empty() ? 640 : 428;
  std::string body = map.drawn(subject.classifies() ? map.by_class() : map.by_band(),
                               "True " + subject.target(), true, width);
  if (!clusters.empty()) body += map.drawn(clusters, "Cluster (each fold numbers its own)", false, width);
  return section(
      "Map of the samples",
      fmt::format("t-SNE of {} on {}. Rows that look alike lie together; the axes and the gaps between "
                  "islands mean nothing.",
                  counted(rows.size(), "row"), counted(features.size(), "feature")),
      "<div class=\"row\">" + body + "</div>");
}

}  // namespace oreflow::core::report
