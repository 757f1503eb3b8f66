// One record as JSON, for every broker:
//   {"format":1,"origin":"live","line":"cell-7","frame":12,"clip":0,"time":"2026-03-04T05:06:07.089Z",
//    "time_s":1772600767.089,"source":"camera","quality":"good","reason":"","values":{"d32_mm":14.2}}
// "time" is null unless time_s counts from the Unix epoch. An unknown value is null.
#pragma once

#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow::messages {

inline constexpr int kFormat = 1;
inline constexpr std::size_t kMaxRecordBytes = 1 << 20;

struct RecordMessage {
  std::string line;
  Sample sample;  // without file_stem and starts_clip
  Verdict verdict;
  Columns columns;  // in the message's order; one whose value is null counts as a number
  Record values;
};

// Writes the records of one line. Numbers read back exactly; bytes that are not UTF-8 become U+FFFD.
class RecordWriter {
 public:
  explicit RecordWriter(const std::string& line);
  // Adds the cell at that position of each record, under that name.
  void add_column(const std::string& name, std::size_t position);
  std::string operator()(const Sample& sample, const Verdict& verdict, const Record& record) const;

 private:
  std::string line_;
  std::vector<std::pair<std::string, std::size_t>> keys_;
};

// Throws std::runtime_error, saying what is wrong.
RecordMessage read_record(std::string_view text);

// One of its columns alone: {"format", "origin", "time", "quality", "reason", "value"}
std::string column_message(const RecordMessage& record, std::size_t column);

// Turns a writer's message from live to late. Any other stays as it is: a replay is never current.
void mark_late(std::string& text);

// As a JSON string.
std::string quoted(const std::string& text);

}  // namespace oreflow::messages
