#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace oreflow {

// A place in a graph file. Without a line, `file` names a command-line option.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  std::string text() const;
};

// A value as the user wrote it. Scalars stay text until a parameter of known type reads them.
struct Setting {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Setting> items;  // of a list, or the values of a map
  std::vector<Setting> keys;   // of a map, in the order written
  Location where;

  static Setting scalar(std::string text, Location where = {});
  static Setting list(std::vector<Setting> items, Location where = {});
  const Setting* find(std::string_view key) const;
  // Adds to a map, or replaces the value under that key.
  void set(const Setting& key, Setting value);
  // On one line, as YAML's flow style has it.
  std::string flow_text() const;
};

// A fault in a graph, with the place to mend it.
struct SettingError : std::runtime_error {
  SettingError(Location place, const std::string& message)
      : std::runtime_error(message), where(std::move(place)) {}
  Location where;
};

// Strict readers: no octal, no "no" for false, no trailing text. Each throws SettingError.
void read(const Setting& setting, bool& value);
void read(const Setting& setting, int& value);
void read(const Setting& setting, double& value);
void read(const Setting& setting, std::string& value);
void read(const Setting& setting, Setting& value);

// A lone scalar counts as a list of one.
template <class T>
void read(const Setting& setting, std::vector<T>& values) {
  if (setting.kind == Setting::Kind::map) throw SettingError(setting.where, "expected a list");
  const bool lone = setting.kind == Setting::Kind::scalar;
  values.assign(lone ? 1 : setting.items.size(), T{});
  for (std::size_t i = 0; i < values.size(); ++i) read(lone ? setting : setting.items[i], values[i]);
}

}  // namespace oreflow
