#pragma once

#include <optional>
#include <oreflow/service.hpp>
#include <string>

namespace oreflow {

// How to reach the servers. Secrets are references, as for read_secret.
struct QueueAccess {
  std::string url;  // several between commas
  std::string user;
  std::string password;
  std::string token;
  std::string credentials_file;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
};

// What lets processes on several machines share a job. One thread uses an instance. A call throws while the
// servers are away, and may then be repeated. Names are letters and digits, and a key is names between dots.
class WorkQueue : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.work_queue/2";
  static constexpr std::size_t kMaxValueBytes = 256 << 10;
  static constexpr double kSilenceS = 10;  // after which a task that was taken goes to someone else

  // Throws std::invalid_argument for what is wrong in `access` itself.
  virtual void connect(const QueueAccess& access) = 0;

  // An offer reaches those who are waiting for one, and is not stored.
  struct Offer {
    std::string body;
    std::string sender;
  };
  virtual void offer(const std::string& body) = 0;
  virtual std::optional<Offer> next_offer(double patience_s) = 0;
  virtual void answer(const Offer& offer, const std::string& body) = 0;
  virtual std::optional<std::string> next_answer(double patience_s) = 0;

  // Each task is given out until it is done, or its queue is lost with a server. A queue whose opening has
  // failed is as good as lost.
  struct Task {
    std::string body;
    int attempt = 1;
    std::string receipt;
  };
  enum class Progress : unsigned char { working, done, failed };
  virtual void open_queue(const std::string& queue) = 0;
  virtual bool reaches_queue(const std::string& queue) = 0;
  virtual void remove_queue(const std::string& queue) = 0;
  virtual void add(const std::string& queue, const std::string& task) = 0;
  virtual std::optional<Task> take(const std::string& queue, double patience_s) = 0;
  virtual void report(const Task& task, Progress progress) = 0;

  // Results, which outlive the processes.
  virtual void put(const std::string& key, const std::string& value) = 0;
  virtual std::optional<std::string> get(const std::string& key) = 0;
  virtual void erase_below(const std::string& key) = 0;
  // One by one, the values that have been and will be put directly below that key.
  virtual std::optional<std::string> next_below(const std::string& key, double patience_s) = 0;
};

}  // namespace oreflow
