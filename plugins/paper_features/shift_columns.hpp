#pragma once

#include <opencv2/core/types.hpp>
#include <oreflow/node.hpp>

namespace oreflow::paper_features {

// The froth's movement since the previous frame, from the record of features.motion.
class ShiftColumns : Param<std::vector<std::string>> {
 public:
  explicit ShiftColumns(Node* node)
      : Param(node, "shift", std::vector<std::string>{"shift_x_px", "shift_y_px"},
              "the columns with the froth's movement") {}

  void prepare(const Setup& setup) {
    if ((*this)->size() != 2) reject("expected two columns, [x, y]");
    x_ = setup.input_column((*this)->front(), *this);
    y_ = setup.input_column((*this)->back(), *this);
  }

  std::optional<cv::Point2d> read_px(const Record& record) const {
    const std::optional<double> x = record[x_].number();
    const std::optional<double> y = record[y_].number();
    return x && y ? std::optional(cv::Point2d(*x, *y)) : std::nullopt;
  }

 private:
  std::size_t x_ = 0;
  std::size_t y_ = 0;
};

}  // namespace oreflow::paper_features
