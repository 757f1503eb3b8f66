#pragma once

#include <map>
#include <optional>
#include <oreflow/param.hpp>

namespace oreflow::imageio {

// The parts between each "&", without empty ones.
std::vector<std::string_view> split_options(std::string_view text);

// The options after the "?" of an input: "live&fps=25". Unknown and repeated ones throw.
class Query {
 public:
  Query(std::string_view text, const std::vector<std::string>& known);

  std::optional<std::string> text(const std::string& name) const;
  std::optional<double> number(const std::string& name, Range range) const;
  std::optional<int> whole_number(const std::string& name, Range range) const;

 private:
  std::map<std::string, std::string> given_;
};

}  // namespace oreflow::imageio
