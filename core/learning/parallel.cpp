#include "learning/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <vector>

namespace oreflow::core {

void on_threads(int threads, const std::function<void()>& action) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(action);
}

void for_each_position(std::size_t count, const std::function<void(std::size_t)>& action) {
  if (count == 1) return action(0);
  std::vector<std::exception_ptr> failures(count);
  const auto guarded = [&](std::size_t i) {
    try {
      action(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  };
  // A thread that waits here must not begin another fold, or all folds' rows may be in memory at once.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(std::size_t{0}, count, guarded, tbb::simple_partitioner()); });
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace oreflow::core
