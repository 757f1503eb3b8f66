// The values that a side input used, as JSON Lines, so that a replay joins exactly as the run did.
#pragma once

#include <fstream>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow {

struct SideValue {
  double from_s;  // the first sample time that may use it; later than time_s if it arrived late
  double time_s;
  Record values;
  Verdict verdict;
};

class JournalWriter {
 public:
  JournalWriter(std::string path, Columns columns, bool append);
  void write(const SideValue& value);

 private:
  std::string path_;
  Columns columns_;
  std::ofstream file_;
};

class JournalReader {
 public:
  JournalReader(std::string path, Columns columns);
  std::optional<SideValue> next();

 private:
  std::string path_;
  Columns columns_;
  std::ifstream file_;
  std::size_t line_ = 0;
};

}  // namespace oreflow
