// All that an ordinary node needs. Add frame.hpp or bubbles.hpp for pictures.
#pragma once

#include <oreflow/errors.hpp>
#include <oreflow/node_base.hpp>
#include <oreflow/node_type.hpp>
#include <oreflow/plugin.hpp>

#define OREFLOW_NODE(Type, name, help) \
  OREFLOW_EXPORT(name, ::oreflow::kNodeInterface, help, ::oreflow::detail::node_type<Type>)
