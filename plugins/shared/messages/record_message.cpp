#include "record_message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "utc_time.hpp"

namespace oreflow::messages {
namespace {

using Json = nlohmann::json;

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

template <class Enum>
Enum named(Enum last, const Json& message, const std::string& key) {
  const auto name = message.at(key).get<std::string>();
  for (int value = 0; value <= static_cast<int>(last); ++value)
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  throw std::runtime_error("its " + key + " is unknown");
}

std::uint64_t count_in(const Json& message, const std::string& key) {
  if (!message.at(key).is_number_unsigned()) throw std::runtime_error("its " + key + " is not a count");
  return message[key].get<std::uint64_t>();
}

// Puts the values straight into the record, since building a document of them takes most of the time.
class Parser final : public nlohmann::json_sax<Json> {
 public:
  explicit Parser(RecordMessage& read) : read_(read) {}

  Json head = Json::object();  // what lies at the top, with lists and objects emptied

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  bool number_integer(std::int64_t value) override { return scalar(value); }
  bool number_unsigned(std::uint64_t value) override { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) override { return scalar(value); }
  bool string(std::string& value) override { return scalar(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return enter(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return enter(Json::value_t::array); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(std::string& name) override {
    if (++keys_ > kMaxKeys) throw std::runtime_error("it has too many keys");
    key_ = name;
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw std::runtime_error(fmt::format("it is no JSON at byte {}", position));
  }

 private:
  void add(ColumnKind kind, Cell cell) {
    read_.values.set(read_.columns.size(), std::move(cell));
    read_.columns.push_back({key_, "", kind});
  }

  bool scalar(const Json& value) {
    if (depth_ == 1) head[key_] = value;
    if (!in_values_) return true;
    if (depth_ == 2 && value.is_string()) {
      add(ColumnKind::text, value.get<std::string>());
    } else if (const double number = value.is_null() ? NAN : value.get<double>(); depth_ == 2) {
      add(ColumnKind::number, number);
    } else {
      numbers_.push_back(number);
    }
    return true;
  }

  bool enter(Json::value_t kind) {
    if (depth_ == kMaxDepth) throw std::runtime_error("it is nested too deeply");
    if (in_values_ && (depth_ > 2 || kind != Json::value_t::array))
      throw std::runtime_error("a value is no number, text or list of numbers");
    if (depth_++ != 1) return true;
    head[key_] = Json(kind);
    in_values_ = key_ == "values" && kind == Json::value_t::object;
    return true;
  }

  bool leave() {
    if (--depth_ == 2 && in_values_) add(ColumnKind::vector, std::exchange(numbers_, {}));
    if (depth_ == 1) in_values_ = false;
    return true;
  }

  RecordMessage& read_;
  std::string key_;
  std::vector<double> numbers_;
  std::size_t keys_ = 0;
  int depth_ = 0;
  bool in_values_ = false;
};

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
                  kFormat, name_of(sample.origin), line_, sample.sequence, sample.clip, clock_time(sample));
  append_number(sample.time_s.value_or(NAN), text);
  fmt::format_to(std::back_inserter(text), R"(,"source":{},"quality":"{}","reason":{},"values":{{)",
                 messages::quoted(sample.source), name_of(verdict.quality), messages::quoted(verdict.reason));
  for (const auto& [key, position] : keys_) append_cell(record[position], text += key);
  return text += "}}";
}

RecordMessage read_record(std::string_view text) try {
  if (text.size() > kMaxRecordBytes) throw std::runtime_error("it is larger than 1 MiB");
  RecordMessage read;
  Parser parser(read);
  Json::sax_parse(text, &parser);
  const Json& message = parser.head;
  if (message.at("format") != kFormat) throw std::runtime_error(fmt::format("its format is not {}", kFormat));
  if (!message.at("values").is_object()) throw std::runtime_error("its values have no names");
  read.line = message.at("line").get<std::string>();
  read.sample.sequence = count_in(message, "frame");
  read.sample.clip = count_in(message, "clip");
  if (!message.at("time_s").is_null()) read.sample.time_s = message["time_s"].get<double>();
  if (std::abs(read.sample.time_s.value_or(0)) > kFurthestTimeS)
    throw std::runtime_error("its time_s is out of range");
  read.sample.wall_clock = !message.at("time").is_null();
  read.sample.source = message.at("source").get<std::string>();
  read.sample.origin = named(Origin::simulated, message, "origin");
  read.verdict = {named(Quality::bad, message, "quality"), message.at("reason").get<std::string>()};
  return read;
} catch (const std::exception& error) {
  throw std::runtime_error(std::string("not a record message: ") + error.what());
}

std::string column_message(const RecordMessage& record, std::size_t column) {
  std::string text =
      fmt::format(R"({{"format":{},"origin":"{}","time":{},"quality":"{}","reason":{},"value":)", kFormat,
                  name_of(record.sample.origin), clock_time(record.sample), name_of(record.verdict.quality),
                  messages::quoted(record.verdict.reason));
  append_cell(record.values[column], text);
  return text += '}';
}

void mark_late(std::string& text) {
  static const std::string kStart = fmt::format(R"({{"format":{},"origin":")", kFormat);
  if (text.starts_with(kStart) && text.compare(kStart.size(), 5, "live\"") == 0)
    text.replace(kStart.size(), 4, "late");
}

}  // namespace oreflow::messages
