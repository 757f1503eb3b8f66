#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <oreflow/waiting.hpp>

namespace oreflow {

using Seconds = std::chrono::duration<double>;

double wall_time_s() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }
double steady_time_s() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

bool pause_for(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  return !never.wait_for(lock, stop, Seconds(seconds), [&] { return stop.stop_requested(); });
}

double Backoff::next_s() { return last_s_ = std::clamp(2 * last_s_, first_s_, longest_s_); }

}  // namespace oreflow
