#include "side_journal.hpp"

#include <cstring>
#include <oreflow/errors.hpp>
#include <oreflow/json.hpp>

namespace oreflow {
namespace {

using nlohmann::json;

constexpr int kFormat = 1;

}  // namespace

JournalWriter::JournalWriter(std::string path, Columns columns, bool append)
    : path_(std::move(path)),
      columns_(std::move(columns)),
      file_(path_, append ? std::ios::app : std::ios::trunc) {
  // Ends a line that a power cut may have torn.
  if (append) file_ << '\n';
}

void JournalWriter::write(const SideValue& value) {
  json row{{"format", kFormat},
           {"from_s", value.from_s},
           {"time_s", value.time_s},
           {"quality", name_of(value.verdict.quality)},
           {"reason", value.verdict.reason}};
  for (std::size_t i = 0; i < columns_.size(); ++i) row["values"][columns_[i].name] = value.values[i];
  file_ << row.dump(-1, ' ', false, json::error_handler_t::replace) << std::endl;
  if (!file_) throw Fatal("cannot write " + path_ + ": " + std::strerror(errno));
}

JournalReader::JournalReader(std::string path, Columns columns)
    : path_(std::move(path)), columns_(std::move(columns)), file_(path_) {
  if (!file_) throw Fatal("cannot read " + path_ + ": " + std::strerror(errno));
}

std::optional<SideValue> JournalReader::next() {
  for (std::string text; std::getline(file_, text);) {
    ++line_;
    const bool torn = text.starts_with('{') && !json::accept(text);
    if (torn || text.empty()) continue;
    try {
      const json row = json::parse(text);
      if (row.at("format") != kFormat) throw std::runtime_error("its format is newer than this program's");
      SideValue value{row.at("from_s"), row.at("time_s")};
      for (const Quality quality : {Quality::uncertain, Quality::bad})
        if (row.at("quality").get<std::string>() == name_of(quality))
          value.verdict = {quality, row.at("reason")};
      for (std::size_t i = 0; i < columns_.size(); ++i)
        value.values.set(i, row.at("values").at(columns_[i].name).get<Cell>());
      return value;
    } catch (const std::exception& error) {
      throw Fatal(path_ + ":" + std::to_string(line_) +
                  ": not a recording of this side input: " + error.what());
    }
  }
  return std::nullopt;
}

}  // namespace oreflow
