#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <oreflow/secret.hpp>

namespace oreflow::cli {
namespace {

constexpr std::size_t kNotesRemembered = 1000;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return text;
}

Console::Console() : terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  std::fputs(
      ((status_.empty() ? "" : kClearLine) + printable(without_passwords(line)) + "\n" + status_).c_str(),
      stderr);
}

void Console::status(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (!terminal_ || (line.empty() && status_.empty())) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  status_ = printable(line.substr(0, size.ws_col > 0 ? size.ws_col - 1 : line.size()));
  std::fputs((kClearLine + status_).c_str(), stderr);
}

core::Log Console::log() {
  return [this](LogLevel level, const std::string& message) {
    if (level == LogLevel::info) {
      // A graph may be checked many times over, as in a search.
      const std::scoped_lock lock(mutex_);
      if (notes_.size() == kNotesRemembered) notes_.clear();
      if (!notes_.insert(message).second) return;
    }
    constexpr std::array kPrefixes{"note: ", "warning: ", "error: "};
    print(kPrefixes.at(static_cast<std::size_t>(level)) + message);
  };
}

}  // namespace oreflow::cli
