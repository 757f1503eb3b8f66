#pragma once

#include <map>
#include <set>
#include <thread>

#include "alarm_board.hpp"
#include "registry/registry.hpp"
#include "state_folder.hpp"

namespace oreflow::core {

// What the lines of one run have in common. It outlives their graphs.
struct Environment {
  Registry& registry;
  Log log;
  StateFolder state;
  AlarmBoard alarms{log};
  std::recursive_mutex resources_mutex;     // also for `claimed`
  std::set<std::filesystem::path> claimed;  // canonical; complete before any node starts
  std::map<std::string, std::weak_ptr<void>> resources;
};

// The same for every spelling of a path, whether it exists or not.
std::filesystem::path canonical_path(const std::string& path);

class NodeHost : public Host {
 public:
  NodeHost(Environment& environment, std::string line, std::string node)
      : environment_(environment), line_(std::move(line)), node_(std::move(node)) {}

  void log(LogLevel level, std::string_view message) override;
  void every(double period_s, std::function<void()> tick) override;
  std::vector<std::string> service_names(std::string_view interface) override;
  bool is_claimed(const std::string& path) override;
  std::string line_name() override { return line_; }
  std::string state_folder() override;
  void raise_alarm(std::string_view name, std::string_view message) override;
  void clear_alarm(std::string_view name) override;
  std::vector<Alarm> alarms() override;

  // Returns once no tick is running.
  void stop_timers();

 private:
  std::shared_ptr<void> shared_resource(const std::string& key,
                                        const std::function<std::shared_ptr<void>()>& make) override;
  Service* create_service(std::string_view name, std::string_view interface) override;

  Environment& environment_;
  std::string line_;
  std::string node_;
  std::mutex timers_mutex_;
  std::vector<std::jthread> timers_;
};

}  // namespace oreflow::core
