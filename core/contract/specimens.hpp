// The inputs that a plugin's nodes are tried on.
#pragma once

#include <map>
#include <oreflow/trainable.hpp>

namespace oreflow::core {

struct Specimen {
  std::string name;
  bool ordinary;
  std::map<std::string_view, Value> payloads;  // by port type
};

// Each with a frame, its bubbles and a record.
std::vector<Specimen> specimens();
Columns specimen_columns();
Dataset specimen_dataset(Task task);

// Equal for equal payloads; empty for a third party's type.
std::string payload_digest(const PortType& type, const Value& payload, std::size_t columns);

}  // namespace oreflow::core
