#pragma once

#include <map>
#include <set>
#include <thread>

#include "registry/registry.hpp"

namespace oreflow::core {

// What the lines of one run have in common. It outlives their graphs.
struct Environment {
  Registry& registry;
  Log log;
  std::set<std::filesystem::path> claimed;  // canonical; complete before any node starts
  std::recursive_mutex resources_mutex;
  std::map<std::string, std::weak_ptr<void>> resources;
};

// The same for every spelling of a path, whether it exists or not.
std::filesystem::path canonical_path(const std::string& path);

class NodeHost : public Host {
 public:
  NodeHost(Environment& environment, std::string name) : environment_(environment), name_(std::move(name)) {}

  void log(LogLevel level, std::string_view message) override;
  void every(double period_s, std::function<void()> tick) override;
  std::vector<std::string> service_names(std::string_view interface) override;
  bool is_claimed(const std::string& path) override;

  // Returns once no tick is running.
  void stop_timers();

 private:
  std::shared_ptr<void> shared_resource(const std::string& key,
                                        const std::function<std::shared_ptr<void>()>& make) override;
  Service* create_service(std::string_view name, std::string_view interface) override;

  Environment& environment_;
  std::string name_;
  std::mutex timers_mutex_;
  std::vector<std::jthread> timers_;
};

}  // namespace oreflow::core
