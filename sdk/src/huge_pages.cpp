#include <sys/mman.h>

#include <memory>
#include <oreflow/huge_pages.hpp>

namespace oreflow {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace oreflow
