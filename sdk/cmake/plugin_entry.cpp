// Compiled into every plugin by oreflow_add_plugin().
#include <oreflow/plugin.hpp>

const OreflowPlugin* oreflow_plugin() {
  static const OreflowPlugin kPlugin{OREFLOW_ABI_VERSION, OREFLOW_TOOLCHAIN, oreflow::exports().size(),
                                     oreflow::exports().data()};
  return &kPlugin;
}
