#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow {

// An ordinary exception from a node costs one sample. This one ends the line: a full disk, say.
struct Fatal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// " (did you mean 'x'?)", or the choices where none is close and they are few, or nothing.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& choices);

// What the exception being handled says, whatever its type. Call it inside a catch block.
std::string current_error();

}  // namespace oreflow
