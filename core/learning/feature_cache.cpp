#include "learning/feature_cache.hpp"

#include <oreflow/json.hpp>

#include "learning/cbor.hpp"
#include "learning/files.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path entry_path(const std::string& key) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache == nullptr && home == nullptr) throw std::runtime_error("neither XDG_CACHE_HOME nor HOME is set");
  return (cache != nullptr ? fs::path(cache) : fs::path(home) / ".cache") / "oreflow/features-1" / key;
}

json encoded(const Track& track) {
  json columns = json::array();
  for (const ColumnInfo& column : track.columns) columns.push_back({column.name, column.kind});
  json readings = json::array();
  for (const Reading& reading : track.readings) {
    json cells = reading.record ? json::array() : json();
    for (std::size_t i = 0; reading.record && i < track.columns.size(); ++i)
      cells.push_back((*reading.record)[i]);
    readings.push_back({reading.verdict.quality, reading.verdict.reason, std::move(cells)});
  }
  return {{"columns", std::move(columns)}, {"readings", std::move(readings)}};
}

template <class Enum>
Enum at_most(Enum last, const json& stored) {
  if (!stored.is_number_unsigned() || stored.get<std::uint64_t>() > static_cast<std::uint64_t>(last))
    throw std::runtime_error("out of range");
  return stored.get<Enum>();
}

Track decoded(const json& stored) {
  Track track;
  for (const json& column : stored.at("columns"))
    track.columns.push_back({column.at(0), "", at_most(ColumnKind::vector, column.at(1))});
  for (const json& reading : stored.at("readings")) {
    const json& cells = reading.at(2);
    auto record = cells.is_null() ? nullptr : std::make_shared<Record>();
    for (std::size_t i = 0; i < cells.size(); ++i) record->set(i, cells[i].get<Cell>());
    track.readings.push_back({std::move(record), {at_most(Quality::bad, reading.at(0)), reading.at(1)}});
  }
  return track;
}

void trim(const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const auto& entry : fs::directory_iterator(folder))
    newest_first.emplace(entry.last_write_time(), entry);
  std::uintmax_t bytes = 0;
  for (const auto& item : newest_first)
    if (bytes += item.second.file_size(); bytes > kMaxCacheBytes) fs::remove(item.second);
}

}  // namespace

std::optional<Measured> read_cached(const std::string& key) try {
  const std::string file = read_bytes(entry_path(key));
  const std::string_view bytes = std::string_view(file).substr(digest("").size());
  if (!file.starts_with(digest(bytes))) return std::nullopt;
  const json stored = parse_cbor(bytes);
  Measured measured{.lookback_samples = stored.at("lookback_samples"), .lookback_s = stored.at("lookback_s")};
  for (const json& sample : stored.at("samples")) {
    const Stamp stamp{.time_s = sample.at(0).get<Cell>().number(),
                      .wall_clock = sample.at(1),
                      .source = sample.at(2),
                      .origin = at_most(Origin::simulated, sample.at(3))};
    measured.samples.push_back({stamp, measured.samples.size(), sample.at(4)});
  }
  for (const auto& track : stored.at("tracks").items())
    if ((measured.tracks[track.key()] = decoded(track.value())).readings.size() != measured.samples.size())
      return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(entry_path(key), fs::file_time_type::clock::now(), ignored);
  return measured;
} catch (const std::exception&) {
  return std::nullopt;
}

void write_cached(const std::string& key, const Measured& measured) {
  json stored{{"lookback_samples", measured.lookback_samples}, {"lookback_s", measured.lookback_s}};
  for (const Sample& sample : measured.samples)
    stored["samples"].push_back(
        {Cell(sample.time_s), sample.wall_clock, sample.source, sample.origin, sample.clip});
  for (const auto& [address, track] : measured.tracks) stored["tracks"][address] = encoded(track);
  std::string bytes;
  json::to_cbor(stored, bytes);
  replace_file(entry_path(key), digest(bytes) + bytes);
  trim(entry_path(key).parent_path());
}

}  // namespace oreflow::core
