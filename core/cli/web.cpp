#include "cli/web.hpp"

namespace oreflow::cli {

std::vector<Option> web_options() { return {}; }

std::shared_ptr<void> serve_web(const Arguments& /*arguments*/, core::Desk& /*desk*/, Console& /*console*/) {
  return nullptr;
}

}  // namespace oreflow::cli
