#include "url.hpp"

#include <stdexcept>

namespace oreflow::video {
namespace {

std::string escaped(std::string_view text, std::string_view reserved) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string safe;
  for (const unsigned char byte : text) {
    if (byte > ' ' && reserved.find(static_cast<char>(byte)) == std::string_view::npos)
      safe += static_cast<char>(byte);
    else
      safe += {'%', kHex[byte >> 4], kHex[byte & 15]};
  }
  return safe;
}

}  // namespace

std::string credentials_of(const CameraAddress& address) {
  constexpr std::string_view kReserved = "%/?#@:[]";
  return address.user.empty() ? ""
                              : escaped(address.user, kReserved) + ":" + escaped(address.password, kReserved);
}

std::string url_of(const CameraAddress& address) {
  const std::string place = address.path + (address.query.empty() ? "" : "?") + address.query;
  return address.scheme + "://" + credentials_of(address) + (address.user.empty() ? "" : "@") + address.host +
         escaped(place, "");
}

void check_has_host(const CameraAddress& address) {
  if (address.host.empty()) throw std::invalid_argument("write " + address.scheme + "://HOST/PATH");
}

}  // namespace oreflow::video
