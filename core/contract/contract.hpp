#pragma once

#include "graph/document.hpp"
#include "graph/node_host.hpp"

namespace oreflow::core {

struct Finding {
  enum class Kind : std::uint8_t { kept, not_run, broken };
  Kind kind;
  std::string text;  // what was tried, why it could not be, or what went wrong
};

// Tries a node type against what the runtime relies on. `siblings` are the other types of its plugin, which
// may make its inputs; each setting's `line` is a type. `announce` is told what comes next, for whoever has
// to explain a crash.
Finding try_node(const std::string& type, const std::vector<std::string>& siblings,
                 const std::vector<Override>& settings, Environment& environment,
                 const std::function<void(const std::string&)>& announce);

}  // namespace oreflow::core
