#pragma once

#include <cstddef>
#include <vector>

namespace oreflow {

// A hint for memory that is not yet touched. It does nothing below a few megabytes.
void prefer_huge_pages(void* memory, std::size_t bytes);

// For a vector that may be as long as a table: filling small pages for the first time costs more than the
// filling itself.
template <class T>
void reserve_long(std::vector<T>& vector, std::size_t size) {
  vector.reserve(size);
  prefer_huge_pages(vector.data(), size * sizeof(T));
}

}  // namespace oreflow
