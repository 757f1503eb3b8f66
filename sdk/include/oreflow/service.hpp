#pragma once

#include <oreflow/plugin.hpp>

namespace oreflow {

// A part that nodes find by name through Host::service, such as the reader for one kind of camera.
// Its library, and whatever heavy dependency it has, is loaded only when someone asks for it.
// An interface derives from Service and has `static constexpr const char* kInterface`, of the form
// "vendor.name/version".
class Service {
 public:
  virtual ~Service() = default;
};

}  // namespace oreflow

#define OREFLOW_SERVICE(Type, name, help)      \
  OREFLOW_EXPORT(name, Type::kInterface, help, \
                 []() -> void* { return static_cast<::oreflow::Service*>(new (Type)()); })
