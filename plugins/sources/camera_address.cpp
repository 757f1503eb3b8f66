#include "camera_address.hpp"

#include <algorithm>
#include <charconv>
#include <oreflow/secret.hpp>
#include <stdexcept>

#include "imageio/formats.hpp"

namespace oreflow::sources {
namespace {

constexpr std::size_t kLongestAddress = 1000;  // FFmpeg cuts longer ones short
constexpr std::size_t kNone = std::string::npos;

// Takes what stands before the first of those characters off the front.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escaped ? static_cast<char>(byte) : text[i];
    if (escaped) i += 2;
  }
  return plain;
}

bool is_host(std::string_view host) {
  if (host.starts_with('[')) take_until(host, "]");
  if (take_until(host, ":").empty()) return false;
  int port = 0;
  return host.empty() ||
         (std::from_chars(host.begin() + 1, host.end(), port).ptr == host.end() && port > 0 && port < 65536);
}

void take_credentials(std::string_view& text, CameraAddress& address) {
  const std::size_t at = text.rfind('@');
  const std::string_view head = text.substr(0, text.find_first_of("/?"));
  // After a HOST or HOST:PORT, an '@' belongs to the path.
  if (at == kNone || (head.find('@') == kNone && (head.empty() || is_host(head)))) return;
  std::string_view credentials = text.substr(0, at);
  text.remove_prefix(at + 1);
  address.user = percent_decoded(take_until(credentials, ":"));
  if (!credentials.empty()) address.password = percent_decoded(credentials.substr(1));
}

}  // namespace

CameraAddress parse_camera_address(const std::string& uri) {
  if (uri.size() > kLongestAddress) throw std::invalid_argument("an address may have 1000 characters");
  if (std::ranges::any_of(uri, [](unsigned char letter) { return letter < ' '; }))
    throw std::invalid_argument("the address holds a control character");
  std::string_view rest = uri;
  CameraAddress address{.scheme = imageio::lower_case(take_until(rest, ":"))};
  rest.remove_prefix(1);
  if (rest.starts_with("///")) {
    rest.remove_prefix(2);
  } else if (rest.starts_with("//")) {
    rest.remove_prefix(2);
    take_credentials(rest, address);
    address.host = take_until(rest, "/?");
    if (!is_host(address.host))
      throw std::invalid_argument("the address needs a HOST or HOST:PORT after '//'");
  }
  address.path = take_until(rest, "?");
  if (!rest.empty()) address.query = rest.substr(1);
  return address;
}

std::string shown_name(const CameraAddress& address) {
  const std::string place = address.path + (address.query.empty() ? "" : "?") + address.query;
  // What was read as a port may have been meant as the start of a password.
  return without_passwords(address.scheme + (address.host.empty() ? ":" : "://") + address.host +
                           without_secret_values(place));
}

}  // namespace oreflow::sources
