#include <algorithm>
#include <cctype>
#include <numeric>
#include <oreflow/errors.hpp>

namespace oreflow {
namespace {

constexpr std::size_t kMostChoicesListed = 12;
constexpr std::size_t kLongestNameCompared = 100;

// Levenshtein's, blind to letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view wrong, const std::vector<std::string>& choices) {
  wrong = wrong.substr(0, kLongestNameCompared);
  const std::string* nearest = nullptr;
  const std::size_t too_far = std::clamp<std::size_t>(wrong.size() / 3, 2, 3) + 1;
  std::size_t least = too_far;
  for (const std::string& choice : choices) {
    const auto lengths = std::minmax({wrong.size(), choice.size()});
    std::size_t distance = lengths.second - lengths.first >= too_far ? too_far : edit_distance(wrong, choice);
    // A name without its unit or family: "d32" for "d32_px", "glcm" for "features.glcm".
    if (wrong.size() > 2 && choice.find(wrong) != std::string::npos)
      distance = std::min(distance, too_far - 1);
    if (distance < least && distance < wrong.size()) {
      least = distance;
      nearest = &choice;
    }
  }
  if (nearest != nullptr) return " (did you mean '" + *nearest + "'?)";
  if (choices.empty()) return "";
  // For "segment.x", only the other segmenters.
  const std::string_view family = wrong.substr(0, wrong.find('.') + 1);
  std::vector<std::string> listed = choices;
  std::erase_if(listed, [&](const std::string& choice) { return !choice.starts_with(family); });
  if (listed.empty()) listed = choices;
  std::string list = " (choose from ";
  for (std::size_t i = 0; i < std::min(listed.size(), kMostChoicesListed); ++i)
    list += (i > 0 ? ", " : "") + listed[i];
  return list + (listed.size() > kMostChoicesListed ? ", ...)" : ")");
}

std::string current_error() {
  try {
    throw;
  } catch (const std::exception& error) {
    std::string text = error.what();
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text.substr(0, text.find_last_not_of(' ') + 1);
  } catch (...) {
    return "unknown exception";
  }
}

}  // namespace oreflow
