#include "record_message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "utc_time.hpp"

namespace oreflow::messages {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 4> kOrigins{"replayed", "live", "late", "simulated"};
constexpr std::array<std::string_view, 3> kQualities{"good", "uncertain", "bad"};
constexpr int kMaxDepth = 8;
constexpr std::size_t kMaxKeys = 16'384;

void append_number(double number, std::string& text) {
  if (std::isfinite(number))
    fmt::format_to(std::back_inserter(text), "{}", number);
  else
    text += "null";
}

void append_cell(const Cell& cell, std::string& text) {
  if (cell.text() != nullptr) {
    text += messages::quoted(*cell.text());
  } else if (cell.vector() != nullptr) {
    text += '[';
    for (const double number : *cell.vector()) {
      if (text.back() != '[') text += ',';
      append_number(number, text);
    }
    text += ']';
  } else {
    append_number(cell.number().value_or(NAN), text);
  }
}

std::string clock_time(const Sample& sample) {
  return sample.time_s && sample.wall_clock ? '"' + utc_text(*sample.time_s) + '"' : "null";
}

template <class Enum, std::size_t kCount>
Enum named(const std::array<std::string_view, kCount>& names, const Json& message, const std::string& key) {
  const auto found = std::ranges::find(names, message.at(key).get<std::string>());
  if (found == names.end()) throw std::runtime_error("its " + key + " is unknown");
  return static_cast<Enum>(found - names.begin());
}

std::uint64_t count_in(const Json& message, const std::string& key) {
  if (!message.at(key).is_number_unsigned()) throw std::runtime_error("its " + key + " is not a count");
  return message[key].get<std::uint64_t>();
}

std::pair<ColumnKind, Cell> cell_of(const Json& value) {
  if (value.is_string()) return {ColumnKind::text, value.get<std::string>()};
  if (!value.is_array()) return {ColumnKind::number, value.is_null() ? Cell() : value.get<double>()};
  std::vector<double> numbers;
  numbers.reserve(value.size());
  for (const Json& number : value) numbers.push_back(number.is_null() ? NAN : number.get<double>());
  return {ColumnKind::vector, std::move(numbers)};
}

// An ordered object is searched and copied as it grows, so its size and depth need limits.
Json parse(std::string_view text) {
  if (text.size() > kMaxRecordBytes) throw std::runtime_error("it is larger than 1 MiB");
  std::size_t keys = 0;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& /*parsed*/) {
    if (depth > kMaxDepth) throw std::runtime_error("it is nested too deeply");
    if (event == Json::parse_event_t::key && ++keys > kMaxKeys)
      throw std::runtime_error("it has too many keys");
    return true;
  });
}

}  // namespace

std::string quoted(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

RecordWriter::RecordWriter(const std::string& line) : line_(messages::quoted(line)) {}

void RecordWriter::add_column(const std::string& name, std::size_t position) {
  keys_.emplace_back((keys_.empty() ? "" : ",") + messages::quoted(name) + ":", position);
}

std::string RecordWriter::operator()(const Sample& sample, const Verdict& verdict,
                                     const Record& record) const {
  std::string text =
      fmt::format(R"({{"format":{},"origin":"{}","line":{},"frame":{},"clip":{},"time":{},"time_s":)",
                  kFormat, kOrigins.at(static_cast<std::size_t>(sample.origin)), line_, sample.sequence,
                  sample.clip, clock_time(sample));
  append_number(sample.time_s.value_or(NAN), text);
  fmt::format_to(std::back_inserter(text), R"(,"source":{},"quality":"{}","reason":{},"values":{{)",
                 messages::quoted(sample.source), name_of(verdict.quality), messages::quoted(verdict.reason));
  for (const auto& [key, position] : keys_) append_cell(record[position], text += key);
  return text += "}}";
}

RecordMessage read_record(std::string_view text) try {
  const Json message = parse(text);
  if (message.at("format") != kFormat) throw std::runtime_error(fmt::format("its format is not {}", kFormat));
  RecordMessage read{.line = message.at("line").get<std::string>()};
  read.sample.sequence = count_in(message, "frame");
  read.sample.clip = count_in(message, "clip");
  if (!message.at("time_s").is_null()) read.sample.time_s = message["time_s"].get<double>();
  read.sample.wall_clock = !message.at("time").is_null();
  read.sample.source = message.at("source").get<std::string>();
  read.sample.origin = named<Origin>(kOrigins, message, "origin");
  read.verdict = {named<Quality>(kQualities, message, "quality"), message.at("reason").get<std::string>()};
  for (const auto& [name, value] : message.at("values").get_ref<const Json::object_t&>()) {
    auto [kind, cell] = cell_of(value);
    read.values.set(read.columns.size(), std::move(cell));
    read.columns.push_back({name, "", kind});
  }
  return read;
} catch (const std::exception& error) {
  throw std::runtime_error(std::string("not a record message: ") + error.what());
}

std::string column_message(const RecordMessage& record, std::size_t column) {
  std::string text =
      fmt::format(R"({{"format":{},"origin":"{}","time":{},"quality":"{}","reason":{},"value":)", kFormat,
                  kOrigins.at(static_cast<std::size_t>(record.sample.origin)), clock_time(record.sample),
                  name_of(record.verdict.quality), messages::quoted(record.verdict.reason));
  append_cell(record.values[column], text);
  return text += '}';
}

void mark_late(std::string& text) {
  static const std::string kStart = fmt::format(R"({{"format":{},"origin":")", kFormat);
  if (text.starts_with(kStart) && text.compare(kStart.size(), 5, "live\"") == 0)
    text.replace(kStart.size(), 4, "late");
}

}  // namespace oreflow::messages
