// Writes a plugin's manifest, so that the loader knows what the library holds without running it.
#include <dlfcn.h>

#include <fstream>
#include <iomanip>
#include <iostream>
#include <oreflow/plugin.hpp>
#include <span>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: oreflow-manifest LIBRARY MANIFEST\n";
    return 2;
  }
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "oreflow_plugin") : nullptr;
  if (entry == nullptr) {
    std::cerr << dlerror() << '\n';
    return 1;
  }
  const OreflowPlugin& plugin = *reinterpret_cast<decltype(&oreflow_plugin)>(entry)();
  std::ofstream manifest(argv[2]);
  manifest << "abi: " << plugin.abi_version << "\ntoolchain: " << std::quoted(plugin.toolchain)
           << "\nexports:\n";
  for (const OreflowExport& item : std::span(plugin.exports, plugin.export_count)) {
    manifest << "  - {name: " << std::quoted(item.name) << ", interface: " << std::quoted(item.interface)
             << ", help: " << std::quoted(item.help) << "}\n";
  }
  manifest.close();
  if (!manifest) std::cerr << "cannot write " << argv[2] << '\n';
  return manifest ? 0 : 1;
}
