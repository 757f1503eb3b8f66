#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace oreflow::testing {

std::filesystem::path source_directory();
// Real footage and tables, in ../shared/data beside the checkout.
std::filesystem::path shared_data(const std::string& relative = "");

std::string read_file(const std::filesystem::path& path);
// Makes the folders above it too.
void write_file(const std::filesystem::path& path, const std::string& content);

// A new folder, removed with its content at the end of the scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& relative) const { return path_ / relative; }

 private:
  std::filesystem::path path_;
};

}  // namespace oreflow::testing

#define SKIP_WITHOUT_SHARED_DATA() \
  if (!std::filesystem::exists(oreflow::testing::shared_data())) GTEST_SKIP() << "../shared/data is absent"
