#pragma once

#include <string>
#include <vector>

namespace oreflow {

// A source whose recording falls into parts that can be read apart. Each starts a clip, and gives the very
// samples that it gives within the whole.
class Divisible {
 public:
  struct Part {
    std::string name;     // below the input, with which it can be found again
    std::string content;  // the same in any copy of the input: its files' names and sizes, say
    std::string version;  // changes whenever this copy does
  };

  virtual ~Divisible() = default;

  // The file or folder that it was given. Empty where it reads anything else: the other calls then do not
  // apply.
  virtual std::string input_path() const = 0;
  // In place of `start`: in reading order. Throws where there are none.
  virtual std::vector<Part> parts() = 0;
  // Before `start`: makes it read only that part of that file or folder. Throws where there is no such part.
  virtual Part read_only(const std::string& input, const std::string& name) = 0;
};

}  // namespace oreflow
