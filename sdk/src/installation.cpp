#include <dlfcn.h>

#include <filesystem>
#include <oreflow/installation.hpp>

namespace oreflow {

std::string shipped_file(const std::string& relative) {
  static const std::filesystem::path kPrefix = [] {
    Dl_info library{};
    dladdr("", &library);  // any address inside this library, which lies in PREFIX/lib
    return std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return kPrefix / "share/oreflow" / relative;
}

}  // namespace oreflow
