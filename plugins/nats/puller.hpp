#pragma once

#include "connection.hpp"

namespace oreflow::nats {

struct Delivery {
  Message message;
  std::uint64_t attempt = 0;
  std::uint64_t sequence = 0;  // in the stream
  std::uint64_t position = 0;  // among the consumer's deliveries, from 1
};

// Takes a consumer's messages. libnats 3.4's own fetch cannot tell an idle consumer from one that has died
// with its server. This throws for the latter, and is then of no further use.
class Puller {
 public:
  static constexpr double kRequestS = 1;

  Puller(Connection& connection, const StreamSpec& stream, const std::string& consumer, int batch,
         double request_s = kRequestS);

  std::optional<Delivery> next(double patience_s);
  bool is_asking() const { return awaited_ > 0; }

 private:
  Connection& connection_;
  std::string subject_;
  int batch_;
  double request_s_;
  Inbox inbox_;
  std::uint64_t breaks_;
  int awaited_ = 0;
  double deadline_s_ = 0;
};

// Gives a subject's stored messages and then its new ones, in order and each once, whichever servers fail.
// A call that has thrown may be repeated.
class Follower {
 public:
  Follower(Connection& connection, const StreamSpec& stream, const std::string& below,
           std::uint64_t first = 1)
      : connection_(connection), stream_(stream), subject_(stream.subject(below)), next_(first) {}

  std::optional<Delivery> next(double patience_s);

 private:
  void attach();

  Connection& connection_;
  StreamSpec stream_;
  std::string subject_;
  std::uint64_t next_;
  std::uint64_t delivered_ = 0;
  std::optional<Puller> puller_;
};

}  // namespace oreflow::nats
