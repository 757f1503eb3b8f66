#pragma once

#include "web/message.hpp"

namespace oreflow::web {

// The file of core/web/page that a request asks for, if any. They hold no data, so anyone may have them.
std::optional<Response> page_file(const Request& request);

}  // namespace oreflow::web
