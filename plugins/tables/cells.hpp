#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow::tables {

// Many texts in two allocations.
class Texts {
 public:
  std::size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](std::size_t position) const {
    return {letters_.data() + starts_[position], starts_[position + 1] - starts_[position]};
  }
  void add(std::string_view text) {
    letters_.insert(letters_.end(), text.begin(), text.end());
    starts_.push_back(letters_.size());
  }

 private:
  std::vector<char> letters_;
  std::vector<std::uint32_t> starts_{0};  // and the end of the last
};

// One column as it is written.
struct Cells {
  const Texts& texts;
  const std::vector<std::size_t>& lines;

  std::size_t size() const { return lines.size(); }
  std::string_view operator[](std::size_t row) const { return texts[row]; }
  std::size_t line(std::size_t row) const { return lines[row]; }
};

}  // namespace oreflow::tables
