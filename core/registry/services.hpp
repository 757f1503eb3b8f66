#pragma once

#include <memory>
#include <oreflow/service.hpp>

#include "registry/registry.hpp"

namespace oreflow::core {

// Throws where no plugin offers it.
template <class Interface>
std::unique_ptr<Interface> make_service(Registry& registry, const std::string& name) {
  auto* service = static_cast<Service*>(registry.create(Interface::kInterface, name));
  if (service == nullptr)
    throw std::runtime_error("the plugin with the service '" + name + "' is not installed");
  return std::unique_ptr<Interface>(static_cast<Interface*>(service));
}

}  // namespace oreflow::core
