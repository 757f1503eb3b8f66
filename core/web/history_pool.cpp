#include "web/history_pool.hpp"

#include <algorithm>

#include "history/history.hpp"

namespace oreflow::web {
namespace {

constexpr std::size_t kMostIdle = 8;  // each may cache 2 MB

}  // namespace

std::shared_ptr<history::History> HistoryPool::borrow(const std::filesystem::path& line_folder) {
  const auto lent = std::make_shared<std::list<Idle>>();
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(idle_, line_folder, &Idle::folder); found != idle_.end())
      lent->splice(lent->end(), idle_, found);
  }
  if (lent->empty()) lent->push_back({line_folder, std::make_shared<history::History>(line_folder)});
  return {lent->front().history.get(), [this, lent](history::History* /*history*/) {
            const std::scoped_lock lock(mutex_);
            idle_.splice(idle_.begin(), *lent);
            // Closing may wait for the disk, so it happens with `lent`, outside the lock.
            if (idle_.size() > kMostIdle) lent->splice(lent->end(), idle_, std::prev(idle_.end()));
          }};
}

}  // namespace oreflow::web
