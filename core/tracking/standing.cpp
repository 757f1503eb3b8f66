#include "tracking/standing.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::tracking {
namespace {

constexpr std::size_t kLeastAssays = 3;

double middle_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Standing standing_after(std::vector<double> errors, const Policy& policy) {
  Standing standing;
  if (errors.size() < kLeastAssays) return standing;
  if (policy.task == Task::classification) {
    standing.recent_error =
        1 - static_cast<double>(std::ranges::count(errors, 0)) / static_cast<double>(errors.size());
  } else {
    standing.bias = std::clamp(middle_of(errors), -policy.max_bias, policy.max_bias);
    for (double& error : errors) error = std::abs(error);
    standing.recent_error = middle_of(errors);
  }
  standing.drifting = *standing.recent_error > policy.drift_limit;
  return standing;
}

}  // namespace

Standing follow(std::vector<Check>& checks, const Policy& policy) {
  Standing standing;
  std::vector<double> errors;
  double last_assay = policy.first_guess;
  for (Check& check : checks) {
    check.last_assay = std::exchange(last_assay, check.value);
    if (!check.model) continue;
    check.corrected = *check.model + standing.bias;
    errors.push_back(check.value - *check.model);
    if (errors.size() > policy.recent) errors.erase(errors.begin());
    standing = standing_after(errors, policy);
  }
  return standing;
}

}  // namespace oreflow::tracking
