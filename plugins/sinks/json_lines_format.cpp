#include "text_format.hpp"

namespace oreflow::sinks {
namespace {

class JsonLines : public TextFormat {
 public:
  explicit JsonLines(const std::vector<std::string>& names) {
    for (const std::string& name : names)
      keys_.push_back((keys_.empty() ? "{" : ",") + json_string(name) + ":");
  }

  std::string header() const override { return ""; }
  std::string signature() const override { return "{"; }
  std::string ending_for(std::string_view /*torn_line*/) const override { return "\n"; }

  void append(Row row, std::string& text) const override {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += keys_[i];
      if (row[i]->empty()) text += "null";
      if (const auto number = row[i]->number()) append_number(*number, text);
      if (const auto* words = row[i]->text()) text += json_string(*words);
      if (const auto* numbers = row[i]->vector()) {
        text += '[';
        append_numbers(*numbers, ',', "null", text);
        text += ']';
      }
    }
    text += "}\n";
  }

 private:
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<TextFormat> json_lines_format(const std::vector<std::string>& names) {
  return std::make_unique<JsonLines>(names);
}

}  // namespace oreflow::sinks
