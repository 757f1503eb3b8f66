#include "settings.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "imageio/query.hpp"

namespace oreflow::gige {
namespace {

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
  });
}

}  // namespace

Settings parse_settings(std::string_view query) {
  Settings settings;
  std::string own;
  for (const std::string_view option : imageio::split_options(query)) {
    const std::size_t equals = option.find('=');
    if (std::isupper(static_cast<unsigned char>(option.front())) == 0)
      own.append(option).append("&");
    else if (equals != std::string::npos && is_word(option.substr(0, equals)) &&
             is_word(option.substr(equals + 1)))
      settings.features.emplace_back(option);
    else
      throw std::invalid_argument("write a camera's feature as Name=value, such as PixelFormat=Mono8");
  }
  settings.fps = imageio::Query(own, {"fps"}).number("fps", {0.01, 1000});
  return settings;
}

}  // namespace oreflow::gige
