#pragma once

#include <memory>

#include "web/message.hpp"

namespace oreflow::web {

// An HTTP server. One thread does all reading and writing without ever waiting for a client, and workers
// make the responses, so a stalled browser holds a socket and nothing else.
class Listener {
 public:
  static constexpr std::size_t kMaxConnections = 256;  // past it, the one that has waited longest is closed
  static constexpr std::size_t kMaxHeadBytes = 16 << 10;

  struct Options {
    std::string host;
    int port = 0;             // 0 for any that is free
    std::string certificate;  // PEM files, for TLS
    std::string key;
    std::map<std::string, std::string> headers;  // of every response that does not set them itself
  };
  // Both are called on workers. Whatever `admit` or its admission throws goes to `refuse`.
  struct Handler {
    std::function<Admission(const Request&)> admit;
    std::function<Response(const Refusal&)> refuse;
  };

  // Binds. Throws with the cause.
  explicit Listener(const Options& options);
  ~Listener();

  int port() const;
  bool on_loopback() const;
  // Until it is destroyed.
  void serve(Handler handler);

 private:
  struct Server;
  class Connection;
  std::unique_ptr<Server> server_;
};

}  // namespace oreflow::web
