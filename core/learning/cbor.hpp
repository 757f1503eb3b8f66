#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace oreflow::core {

// Of the CBOR that this program writes. Throws where it is cut short, or nested more than 16 deep.
nlohmann::json parse_cbor(std::string_view bytes);

}  // namespace oreflow::core
