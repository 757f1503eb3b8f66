#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <oreflow/actuator.hpp>

#include "log.hpp"

namespace oreflow::core {

// A node type has such a name if, and only if, it is a driver behind the guard.
inline constexpr std::string_view kActuatorPrefix = "actuator.";

// Knows from the manifests what every plugin offers, and opens a library when first asked for it. Actuator
// drivers count as node types.
class Registry {
 public:
  struct Entry {
    std::string help;
    std::filesystem::path library;
    void* (*create)() = nullptr;  // once loaded
    std::optional<NodeType> guarded;
  };

  // Set by core/guard. A program without it has no actuators.
  static inline NodeType (*guarded_type)(detail::ActuatorType&) = nullptr;

  // Where two plugins offer one name, the earlier folder wins. A bad plugin is named and skipped.
  Registry(const std::vector<std::filesystem::path>& folders, const Log& log);

  // For exports that are linked into the program.
  void add(const OreflowExport& item);

  std::vector<std::string> names(std::string_view interface) const;
  // Changes whenever a plugin is added, removed or rebuilt.
  std::string fingerprint() const;
  const Entry& entry(std::string_view interface, std::string_view name) const;
  // Null for an unknown name. Throws where the library cannot be loaded.
  void* create(std::string_view interface, std::string_view name);
  const NodeType* node_type(std::string_view name) {
    return static_cast<const NodeType*>(create(kNodeInterface, name));
  }

 private:
  using Key = std::pair<std::string, std::string>;  // interface, name

  static Key key_of(const std::string& interface, const std::string& name);
  void read_manifest(const std::filesystem::path& library, const Log& log);
  void load(const std::filesystem::path& library);

  std::map<Key, Entry> entries_;
  std::mutex loading_;
};

}  // namespace oreflow::core
