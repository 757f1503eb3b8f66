#pragma once

#include <oreflow/sample.hpp>
#include <string>

namespace oreflow::sinks {

// The sample's file stem, or its number where the source gave none.
inline std::string picture_name(const Sample& sample, const char* extension) {
  return (sample.file_stem.empty() ? std::to_string(sample.sequence) : sample.file_stem) + extension;
}

}  // namespace oreflow::sinks
