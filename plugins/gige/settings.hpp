#pragma once

#include <optional>
#include <string>
#include <vector>

namespace oreflow::gige {

// What the query of a gige:// address sets at each connection.
struct Settings {
  std::vector<std::string> features;  // GenICam's "Name=value", in the order given
  std::optional<double> fps;          // whose feature differs between makers
};

Settings parse_settings(std::string_view query);

}  // namespace oreflow::gige
