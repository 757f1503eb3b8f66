#include "web/trend_text.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace oreflow::web {
namespace {

using history::Summary;

void append_text(const std::string& words, std::string& text) {
  text += nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// A vector is null.
void append(const Cell& cell, std::string& text) {
  std::array<char, 32> digits{};
  if (const auto number = cell.number())
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), *number).ptr);
  else if (cell.text() != nullptr)
    append_text(*cell.text(), text);
  else
    text += "null";
}

template <class Append>
void append_array(const char* key, const std::vector<Summary>& steps, std::string& text, Append append_step) {
  text.append("\"").append(key).append("\":[");
  for (const Summary& step : steps) {
    if (&step != steps.data()) text += ',';
    append_step(step);
  }
  text += "],";
}

}  // namespace

std::string trend_text(const std::vector<Summary>& steps, const history::Names& columns) {
  std::string text = "{";
  append_array("times_s", steps, text, [&](const Summary& step) { append(step.period.from_s, text); });
  append_array("quality", steps, text, [&](const Summary& step) {
    if (step.sample_count() == 0) return append({}, text);
    text.append("\"").append(name_of(step.verdict.quality)).append("\"");
  });
  text += "\"columns\":{";
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (std::ranges::find(columns, columns[i]) != columns.begin() + static_cast<long>(i)) continue;
    if (i > 0) text += ',';
    append_text(columns[i], text);
    text += ":{";
    append_array("mean", steps, text, [&](const Summary& step) { append(step.columns[i].mean, text); });
    append_array("least", steps, text, [&](const Summary& step) { append(step.columns[i].least, text); });
    append_array("most", steps, text, [&](const Summary& step) { append(step.columns[i].most, text); });
    text.back() = '}';
  }
  text += "},\"step_s\":";
  append(steps.empty() ? 0 : steps[0].period.to_s - steps[0].period.from_s, text);
  text += '}';
  return text;
}

}  // namespace oreflow::web
