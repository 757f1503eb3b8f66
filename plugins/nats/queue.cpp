#include <array>
#include <oreflow/waiting.hpp>

#include "access.hpp"
#include "puller.hpp"

namespace oreflow::nats {
namespace {

constexpr const char* kOffers = "oreflow.offers";
constexpr double kAbandonedAfterS = 86'400;

class Queue : public WorkQueue {
 public:
  void connect(const QueueAccess& access) override {
    check(access);
    connection_.emplace(access).connected();
  }

  void offer(const std::string& body) override { connection_->send(kOffers, body, inbox("").subject()); }

  std::optional<Offer> next_offer(double patience_s) override {
    const Message message = inbox(kOffers).next(patience_s);
    if (!message) return std::nullopt;
    const char* sender = natsMsg_GetReply(message.get());
    return Offer{std::string(body_of(message)), sender != nullptr ? sender : ""};
  }

  void answer(const Offer& offer, const std::string& body) override {
    if (offer.sender.starts_with("_INBOX.")) connection_->send(offer.sender, body);
  }

  std::optional<std::string> next_answer(double patience_s) override {
    const Message message = inbox("").next(patience_s);
    return message ? std::optional<std::string>(body_of(message)) : std::nullopt;
  }

  void open_queue(const std::string& queue) override {
    const std::string subject = kTasks.subject(queue);
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = queue.c_str();
    config.FilterSubject = subject.c_str();
    config.DeliverPolicy = js_DeliverAll;
    config.AckPolicy = js_AckExplicit;
    config.AckWait = nanoseconds(kSilenceS);
    config.MaxAckPending = config.MaxWaiting = 10'000;
    config.InactiveThreshold = nanoseconds(kAbandonedAfterS);
    // Three copies would begin with an election, of up to 0.8 s, and vote on every step of every task.
    config.Replicas = 1;
    connection_->add_consumer(kTasks, config);
  }

  bool reaches_queue(const std::string& queue) override {
    return connection_->reaches_consumer(kTasks, queue);
  }

  void remove_queue(const std::string& queue) override {
    connection_->delete_consumer(kTasks, queue);
    connection_->purge(kTasks, queue);
  }

  void add(const std::string& queue, const std::string& task) override {
    connection_->store(kTasks, queue, task);
  }

  // No request is left open, since a task that came for it would wait unseen.
  std::optional<Task> take(const std::string& queue, double patience_s) override {
    Puller puller(*connection_, kTasks, queue, 1, patience_s);
    do {
      if (const std::optional<Delivery> delivery = puller.next(Puller::kRequestS))
        return Task{std::string(body_of(delivery->message)), static_cast<int>(delivery->attempt),
                    natsMsg_GetReply(delivery->message.get())};
    } while (puller.is_asking());
    return std::nullopt;
  }

  void report(const Task& task, Progress progress) override {
    constexpr std::array kWords{"+WPI", "+ACK", R"(-NAK {"delay":1000000000})"};
    connection_->send(task.receipt, kWords.at(static_cast<std::size_t>(progress)));
  }

  void put(const std::string& key, const std::string& value) override {
    connection_->store(kResults, key, value);
  }

  std::optional<std::string> get(const std::string& key) override {
    const Message message = connection_->last(kResults, key);
    return message ? std::optional<std::string>(body_of(message)) : std::nullopt;
  }

  void erase_below(const std::string& key) override { connection_->purge(kResults, key + ".>"); }

  std::optional<std::string> next_below(const std::string& key, double patience_s) override {
    Follower& follower = followers_.try_emplace(key, *connection_, kResults, key + ".*").first->second;
    const std::optional<Delivery> delivery = follower.next(patience_s);
    return delivery ? std::optional<std::string>(body_of(delivery->message)) : std::nullopt;
  }

 private:
  Inbox& inbox(const std::string& subject) {
    std::optional<Inbox>& inbox = inboxes_[subject];
    if (!inbox || !inbox->is_open()) inbox = connection_->listen(subject);
    return *inbox;
  }

  std::optional<Connection> connection_;
  std::map<std::string, std::optional<Inbox>> inboxes_;
  std::map<std::string, Follower> followers_;
};

OREFLOW_SERVICE(Queue, "queue.nats", "Shares a job among workers, through NATS JetStream");

}  // namespace
}  // namespace oreflow::nats
