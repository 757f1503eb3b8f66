#pragma once

#include <unistd.h>

#include <string>
#include <system_error>
#include <utility>

namespace oreflow {

// "WHAT: the text of errno"
inline std::system_error system_failure(const std::string& what) {
  return {errno, std::generic_category(), what};
}

// Owns an open file or socket.
class Descriptor {
 public:
  Descriptor() = default;
  // From what open(), socket() and the like gave. Throws, naming `what`, where that is a failure.
  Descriptor(int number, const std::string& what) : number_(number) {
    if (number < 0) throw system_failure(what);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace oreflow
