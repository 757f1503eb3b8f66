#pragma once

#include <cstddef>
#include <functional>

namespace oreflow::core {

// Bounds the threads of all that the action does in parallel. Nothing may be measured meanwhile.
void on_threads(int threads, const std::function<void()>& action);

// In parallel. Of several failures the first is thrown, so that the message does not depend on timing.
void for_each_position(std::size_t count, const std::function<void(std::size_t)>& action);

}  // namespace oreflow::core
