#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow {

class Service;

enum class LogLevel : std::uint8_t { info, warning, error };

struct Alarm {
  std::string name;  // "node/name", unique within its line
  std::string message;
  double since_s = 0;  // from the Unix epoch
  std::string acknowledged_by;
};

// What the program offers a node. Every call is thread-safe.
class Host {
 public:
  virtual ~Host() = default;

  virtual void log(LogLevel level, std::string_view message) = 0;

  // From `start` on: calls `tick` on a thread of its own until the line ends. Only for what must act
  // when samples stop. Everything else takes its time from the sample, so that a replay is exact.
  virtual void every(double period_s, std::function<void()> tick) = 0;

  // One instance per key for all lines, made on first use and freed with its last user.
  template <class T>
  std::shared_ptr<T> shared(const std::string& key, const std::function<std::shared_ptr<T>()>& make) {
    return std::static_pointer_cast<T>(shared_resource(key, make));
  }

  // A new instance of a service (see service.hpp), loading its plugin if need be. Null if none.
  template <class Interface>
  std::unique_ptr<Interface> service(std::string_view name) {
    return std::unique_ptr<Interface>(static_cast<Interface*>(create_service(name, Interface::kInterface)));
  }
  virtual std::vector<std::string> service_names(std::string_view interface) = 0;

  // Whether some node of this run writes that file or folder (see Setup::claim).
  virtual bool is_claimed(const std::string& path) = 0;

  virtual std::string line_name() = 0;
  // From `start` on: the node's own folder for what must outlive the process. It is made on first use.
  virtual std::string state_folder() = 0;

  // An alarm stays until the node clears it or the line ends. Raising it again only changes its message.
  virtual void raise_alarm(std::string_view name, std::string_view message) = 0;
  virtual void clear_alarm(std::string_view name) = 0;
  // The active ones of all the line's nodes, oldest first.
  virtual std::vector<Alarm> alarms() = 0;

 private:
  virtual std::shared_ptr<void> shared_resource(const std::string& key,
                                                const std::function<std::shared_ptr<void>()>& make) = 0;
  virtual Service* create_service(std::string_view name, std::string_view interface) = 0;
};

}  // namespace oreflow
