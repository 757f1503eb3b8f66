#include "graph/node_host.hpp"

#include <condition_variable>
#include <oreflow/errors.hpp>

namespace oreflow::core {

namespace fs = std::filesystem;

fs::path canonical_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return path;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

void NodeHost::log(LogLevel level, std::string_view message) {
  environment_.log(level, line_ + "/" + node_ + ": " + std::string(message));
}

void NodeHost::every(double period_s, std::function<void()> tick) {
  const std::scoped_lock lock(timers_mutex_);
  timers_.emplace_back([this, period_s, tick = std::move(tick)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock waiting(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(waiting, stop, std::chrono::duration<double>(period_s),
                           [&] { return stop.stop_requested(); })) {
      try {
        tick();
      } catch (...) {
        log(LogLevel::error, current_error());
      }
    }
  });
}

void NodeHost::stop_timers() {
  std::vector<std::jthread> joined_after_unlocking;
  const std::scoped_lock lock(timers_mutex_);
  joined_after_unlocking.swap(timers_);
}

std::vector<std::string> NodeHost::service_names(std::string_view interface) {
  return environment_.registry.names(interface);
}

bool NodeHost::is_claimed(const std::string& path) {
  const std::scoped_lock lock(environment_.resources_mutex);
  return environment_.claimed.contains(canonical_path(path));
}

std::string NodeHost::state_folder() {
  const fs::path folder = environment_.state.take_line(line_) / "nodes" / folder_name(node_);
  fs::create_directories(folder);
  return folder;
}

void NodeHost::raise_alarm(std::string_view name, std::string_view message) {
  environment_.alarms.raise(line_, node_ + "/" + std::string(name), std::string(message));
}

void NodeHost::clear_alarm(std::string_view name) {
  environment_.alarms.clear(line_, node_ + "/" + std::string(name));
}

std::vector<Alarm> NodeHost::alarms() { return environment_.alarms.active(line_); }

std::shared_ptr<void> NodeHost::shared_resource(const std::string& key,
                                                const std::function<std::shared_ptr<void>()>& make) {
  const std::scoped_lock lock(environment_.resources_mutex);
  std::shared_ptr<void> resource = environment_.resources[key].lock();
  if (!resource) environment_.resources[key] = resource = make();
  return resource;
}

Service* NodeHost::create_service(std::string_view name, std::string_view interface) {
  return static_cast<Service*>(environment_.registry.create(interface, name));
}

}  // namespace oreflow::core
