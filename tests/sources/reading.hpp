#pragma once

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

#include "support/files.hpp"

namespace oreflow::testing {

// One sample of source.frames: a picture, or the error in its place.
struct Read {
  Sample sample;
  cv::Mat bgr;
  std::string error;
  Verdict verdict;
};

// As `ulimit -v`: while it lives, the process may grow by half a gigabyte.
class MemoryCap {
 public:
  MemoryCap() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit cap{std::min(pages * getpagesize() + (512 << 20), before_.rlim_max), before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

inline std::string quoted(const std::filesystem::path& path) { return "'" + path.string() + "'"; }

inline std::vector<Read> read_all(Harness& source) {
  std::vector<Read> all;
  while (true) {
    Read read;
    try {
      const std::optional<Result> result = source.read();
      if (!result) return all;
      read.bgr = result->get<Frame>().bgr();
      read.verdict = result->verdict;
    } catch (const std::exception& error) {
      read.error = error.what();
    }
    read.sample = source.sample;
    all.push_back(read);
  }
}

inline std::vector<Read> read_all(const std::filesystem::path& input, const std::string& params = "") {
  Harness source("source.frames", "{uri: " + quoted(input) + ", " + params + "}");
  return read_all(source);
}

template <class T, class Owner>
std::vector<T> each(const std::vector<Read>& all, T Owner::*field) {
  std::vector<T> values;
  values.reserve(all.size());
  for (const Read& read : all) values.push_back(read.sample.*field);
  return values;
}

}  // namespace oreflow::testing
