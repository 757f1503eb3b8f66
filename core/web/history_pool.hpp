#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <mutex>

namespace oreflow::history {
class History;
}

namespace oreflow::web {

// Keeps the latest few histories open, since opening one takes longer than a short query. Thread-safe.
class HistoryPool {
 public:
  // For the caller alone, until it lets go.
  std::shared_ptr<history::History> borrow(const std::filesystem::path& line_folder);

 private:
  struct Idle {
    std::filesystem::path folder;
    std::shared_ptr<history::History> history;
  };

  std::mutex mutex_;
  std::list<Idle> idle_;  // the latest first
};

}  // namespace oreflow::web
