#include "puller.hpp"

#include <fmt/core.h>

#include <oreflow/waiting.hpp>
#include <sstream>
#include <vector>

namespace oreflow::nats {
namespace {

constexpr int kFollowedAtOnce = 32;
constexpr double kForgottenAfterS = 30;

// $JS.ACK.stream.consumer.attempt.sequence.position.time.pending; later servers put two more names first.
Delivery delivery_of(Message message) {
  std::vector<std::string> words;
  std::istringstream receipt(natsMsg_GetReply(message.get()));
  for (std::string word; std::getline(receipt, word, '.');) words.push_back(word);
  const std::size_t first = words.size() == 9 ? 4 : 6;
  return {std::move(message), std::stoull(words.at(first)), std::stoull(words.at(first + 1)),
          std::stoull(words.at(first + 2))};
}

}  // namespace

Puller::Puller(Connection& connection, const StreamSpec& stream, const std::string& consumer, int batch,
               double request_s)
    : connection_(connection),
      subject_(fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", stream.name, consumer)),
      batch_(batch),
      request_s_(request_s),
      inbox_(connection.listen()),
      breaks_(connection.breaks()) {}

std::optional<Delivery> Puller::next(double patience_s) {
  if (!is_asking()) {
    if (connection_.breaks() != breaks_) throw std::runtime_error("the connection was broken");
    connection_.send(subject_, fmt::format(R"({{"batch":{},"expires":{}}})", batch_, nanoseconds(request_s_)),
                     inbox_.subject());
    awaited_ = batch_;
    deadline_s_ = steady_time_s() + request_s_ + Connection::kAnswerS;
  }
  Message message = inbox_.next(patience_s);
  if (!message) {
    if (steady_time_s() > deadline_s_) throw std::runtime_error("the server has stopped delivering");
    return std::nullopt;
  }
  if (natsMsg_GetReply(message.get()) == nullptr) {
    awaited_ = 0;
    constexpr std::string_view kRequestExpired = "408";
    if (header_of(message, "Status") == kRequestExpired) return std::nullopt;
    throw std::runtime_error("the server has stopped delivering: " + header_of(message, "Description"));
  }
  --awaited_;
  deadline_s_ = steady_time_s() + request_s_ + Connection::kAnswerS;
  return delivery_of(std::move(message));
}

// A consumer that only counts what it has sent: after any trouble a new one starts at the first message
// missed. One with acknowledgements would send that message again after later ones.
void Follower::attach() {
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.FilterSubject = subject_.c_str();
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.OptStartSeq = next_;
  config.AckPolicy = js_AckNone;
  config.InactiveThreshold = nanoseconds(kForgottenAfterS);
  config.Replicas = 1;
  config.MemoryStorage = true;
  puller_.emplace(connection_, stream_, connection_.add_consumer(stream_, config), kFollowedAtOnce);
  delivered_ = 0;
}

std::optional<Delivery> Follower::next(double patience_s) try {
  if (!puller_) attach();
  std::optional<Delivery> delivery = puller_->next(patience_s);
  if (!delivery) return std::nullopt;
  if (delivery->position != ++delivered_) throw std::runtime_error("a message was lost on its way");
  // A server that lags behind may start earlier than it was told to.
  if (delivery->sequence < next_) return std::nullopt;
  next_ = delivery->sequence + 1;
  return delivery;
} catch (...) {
  puller_.reset();
  throw;
}

}  // namespace oreflow::nats
