#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

namespace oreflow::web {

// Runs this program's own commands one after another, for one job at a time. They are child processes of
// low priority and no shell reads their words, so they can neither starve nor crash the lines.
class Trainer {
 public:
  static constexpr const char* kLog = "training.log";

  struct Step {
    std::vector<std::string> words;
    std::string result;  // the file that gets its standard output, if it succeeds
  };

  // False while another job runs. The steps end at the first that fails; kLog in `folder` says why.
  bool start(const std::filesystem::path& folder, std::vector<Step> steps);
  // Empty between jobs.
  std::filesystem::path busy_folder();

 private:
  std::mutex mutex_;
  std::filesystem::path folder_;
  std::atomic<bool> busy_{false};
  std::jthread thread_;
};

}  // namespace oreflow::web
