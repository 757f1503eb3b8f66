#pragma once

#include "batch/split.hpp"
#include "runtime/slot.hpp"

namespace oreflow::batch {

// What the workers' nodes made of one sample, as bytes that give it back exactly.
class RowFormat {
 public:
  // Of the whole graph, or of the workers' part. Throws unless the outputs are records of that part.
  RowFormat(const core::Graph& graph, const Names& outputs);

  // Adds to the bytes.
  void write(const core::Slot& slot, std::string& bytes) const;
  // Takes one row off the front, into a cleared slot. False where it is not whole.
  bool read(std::string_view& bytes, core::Slot& slot) const;
  // As where the source could not read a file.
  void fail(const std::string& source, const std::string& reason, core::Slot& slot) const;

  const std::vector<core::Port>& ports() const { return ports_; }

 private:
  const core::Graph& graph_;
  std::vector<std::size_t> nodes_;  // by name, which is the same order in both graphs
  std::vector<core::Port> ports_;
};

}  // namespace oreflow::batch
