#pragma once

#include <opencv2/core/mat.hpp>

#include "report/plot.hpp"

namespace oreflow::core::report {

// Places each row of a CV_32F matrix in the plane, near its nearest neighbours (van der Maaten and Hinton,
// 2008). Exact and seeded. Its time grows with the square of the rows.
std::vector<Point> tsne(const cv::Mat& rows);

}  // namespace oreflow::core::report
