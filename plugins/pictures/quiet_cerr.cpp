#include "quiet_cerr.hpp"

#include <iostream>

namespace oreflow::pictures {
namespace {

thread_local bool quiet = false;

class Gate : public std::streambuf {
 public:
  Gate() : outlet_(std::cerr.rdbuf()) { std::cerr.rdbuf(this); }

 private:
  int overflow(int letter) override {
    return quiet || letter == traits_type::eof() ? 0 : outlet_->sputc(static_cast<char>(letter));
  }
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    return quiet ? count : outlet_->sputn(text, count);
  }
  int sync() override { return outlet_->pubsync(); }

  std::streambuf* outlet_;
};

}  // namespace

QuietCerr::QuietCerr() {
  [[maybe_unused]] static const Gate* const kGate = new Gate;  // std::cerr is used to the very end
  quiet = true;
}

QuietCerr::~QuietCerr() { quiet = false; }

}  // namespace oreflow::pictures
