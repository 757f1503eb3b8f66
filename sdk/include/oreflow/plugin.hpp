#pragma once

#include <cstddef>
#include <vector>

// Raised whenever a plugin built against the previous SDK could misbehave.
#define OREFLOW_ABI_VERSION 1

// What, besides the SDK, decides whether two libraries can exchange C++ objects.
#if defined(_LIBCPP_VERSION)
#define OREFLOW_TOOLCHAIN "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define OREFLOW_TOOLCHAIN "libstdc++ debug"
#elif _GLIBCXX_USE_CXX11_ABI
#define OREFLOW_TOOLCHAIN "libstdc++ cxx11"
#else
#define OREFLOW_TOOLCHAIN "libstdc++ cxx98"
#endif

extern "C" {

struct OreflowExport {
  const char* name;
  const char* interface;  // "oreflow.node/1", or a service's kInterface
  const char* help;
  void* (*create)();  // a node's static NodeType, or a new Service
};

struct OreflowPlugin {
  int abi_version;  // first in every version of this struct
  const char* toolchain;
  std::size_t export_count;
  const OreflowExport* exports;
};

// The one symbol that a plugin exports. oreflow_add_plugin() supplies it.
__attribute__((visibility("default"))) const OreflowPlugin* oreflow_plugin();
}

namespace oreflow {

inline constexpr const char* kNodeInterface = "oreflow.node/1";

// Hidden, so that each library has a list of its own.
__attribute__((visibility("hidden"))) inline std::vector<OreflowExport>& exports() {
  static std::vector<OreflowExport> list;
  return list;
}

}  // namespace oreflow

#define OREFLOW_JOIN_EXPANDED(a, b) a##b
#define OREFLOW_JOIN(a, b) OREFLOW_JOIN_EXPANDED(a, b)
#define OREFLOW_EXPORT(...)                                                         \
  [[maybe_unused]] static const bool OREFLOW_JOIN(oreflow_exported_, __COUNTER__) = \
      (::oreflow::exports().push_back({__VA_ARGS__}), true)
