#include "appearance_node.hpp"
#include "bandpass.hpp"

namespace oreflow::appearance {
namespace {

struct BandpassNode : TextureNode {
  static constexpr ColumnKind kByScale = ColumnKind::vector;
  Column shading_sd{this, "shading_sd", "by scale: deviation of log grey", kByScale};
  Column slope{this, "slope", "by scale: mean root of the gradient of log grey", kByScale};
  Column slope_sd{this, "slope_sd", "by scale: its deviation", kByScale};
  Column dome{this, "dome", "by scale: mean root of the negative Laplacian (tops of bubbles)", kByScale};
  Column dome_sd{this, "dome_sd", "by scale: its deviation", kByScale};
  Column valley{this, "valley", "by scale: mean root of the positive Laplacian (gaps)", kByScale};
  Column valley_sd{this, "valley_sd", "by scale: its deviation", kByScale};
  Column ridge{this, "ridge", "by scale: mean root of the principal curvatures' difference (lines)",
               kByScale};
  Column ridge_sd{this, "ridge_sd", "by scale: its deviation", kByScale};

  Record operator()(const Frame& frame) const {
    const auto moments = at_each_scale(frame, measure_responses);
    const auto by_scale = [&](auto moment, Response response) {
      std::vector<double> values;
      values.reserve(moments.size());
      for (const auto& scale : moments) values.push_back(scale ? ((*scale).*moment)[response] : NAN);
      return vector_cell(std::move(values));
    };
    const auto mean = [&](Response response) { return by_scale(&ResponseMoments::mean, response); };
    const auto deviation = [&](Response response) { return by_scale(&ResponseMoments::deviation, response); };
    return {{shading_sd, deviation(kLevel)}, {slope, mean(kSlope)},
            {slope_sd, deviation(kSlope)},   {dome, mean(kDome)},
            {dome_sd, deviation(kDome)},     {valley, mean(kValley)},
            {valley_sd, deviation(kValley)}, {ridge, mean(kRidge)},
            {ridge_sd, deviation(kRidge)}};
  }
};

OREFLOW_NODE(
    BandpassNode, "features.bandpass",
    "Strength of edges, domes, gaps and lines at several scales, whatever the strength of the light");

}  // namespace
}  // namespace oreflow::appearance
