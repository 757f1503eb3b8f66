#pragma once

#include <nats/nats.h>

#include <map>
#include <memory>
#include <oreflow/work_queue.hpp>

#include "streams.hpp"

namespace oreflow::nats {

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <class T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;
using Message = Owned<natsMsg, natsMsg_Destroy>;

inline constexpr std::int64_t nanoseconds(double seconds) { return static_cast<std::int64_t>(seconds * 1e9); }
std::string_view body_of(const Message& message);
// Empty where it has none of that name.
std::string header_of(const Message& message, const char* name);
// Letters and digits that nobody else has.
std::string unique_name();

// Messages on a subject, from now on.
class Inbox {
 public:
  explicit Inbox(natsSubscription* subscription) : subscription_(subscription) {}
  std::string subject() const { return natsSubscription_GetSubject(subscription_.get()); }
  // False once its connection has been closed.
  bool is_open() const { return natsSubscription_IsValid(subscription_.get()); }
  // Null if none comes.
  Message next(double patience_s);

 private:
  Owned<natsSubscription, natsSubscription_Destroy> subscription_;
};

// The servers, for one thread. It connects when first needed, and libnats then moves among the cluster's
// servers by itself. Calls throw while there is no connection or no answer, and may be repeated.
class Connection {
 public:
  static constexpr double kAnswerS = 2;

  // Throws where a secret or file cannot be read.
  explicit Connection(const QueueAccess& access, double answer_s = kAnswerS);

  natsConnection* connected();
  // Rises whenever messages on their way may have been lost.
  std::uint64_t breaks();
  std::size_t max_payload() { return natsConnection_GetMaxPayload(connected()); }

  // Not stored. Without a subject, an inbox has a private one.
  void send(const std::string& subject, std::string_view body, const std::string& reply_to = "");
  Inbox listen(std::string subject = "");

  // Makes the stream unless it is there, and gives what tells it from an earlier one of its name.
  const std::string& ensure(const StreamSpec& stream);
  // Makes `ensure` ask again.
  void forget_streams() { identities_.clear(); }
  // Returns once a majority of the servers have the message, with its sequence number.
  std::uint64_t store(const StreamSpec& stream, const std::string& below, std::string_view body,
                      jsPubOptions options = {}, const std::string& run = "");
  // Null where there is none.
  Message last(const StreamSpec& stream, const std::string& below);
  void purge(const StreamSpec& stream, const std::string& below);

  // Gives its name.
  std::string add_consumer(const StreamSpec& stream, jsConsumerConfig& config);
  bool reaches_consumer(const StreamSpec& stream, const std::string& name);
  void delete_consumer(const StreamSpec& stream, const std::string& name);

 private:
  using StreamInfo = Owned<jsStreamInfo, jsStreamInfo_Destroy>;

  jsCtx* jetstream();
  StreamInfo create(const StreamSpec& stream);
  void check(natsStatus status);

  std::string url_;
  std::int64_t answer_ms_;  // for a request
  Owned<natsOptions, natsOptions_Destroy> options_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
  std::uint64_t earlier_breaks_ = 0;
  std::map<std::string, std::string> identities_;  // of the streams that were there since the last failure
};

}  // namespace oreflow::nats
