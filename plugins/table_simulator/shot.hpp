#pragma once

#include <oreflow/frame_reader.hpp>

#include "tablesim/stage.hpp"
#include "tablesim/table.hpp"

namespace oreflow::table_simulator {

Columns truth_columns();

// A picture and its truth. Without a moment, there is no feed. `true_bubbles` holds the zones.
Shot shoot(const tablesim::Stage& stage, const std::optional<tablesim::Moment>& moment, std::uint64_t seed,
           bool with_zones);

}  // namespace oreflow::table_simulator
