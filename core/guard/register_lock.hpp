#pragma once

#include <oreflow/descriptor.hpp>
#include <vector>

namespace oreflow::core {

// Makes the caller the only writer of these registers on this machine, whatever the user and state folder,
// for as long as it keeps the result and lives. Throws where another holds one.
std::vector<Descriptor> lock_registers(const std::vector<std::string>& registers);

}  // namespace oreflow::core
