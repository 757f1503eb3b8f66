#include <fmt/format.h>

#include <algorithm>

#include "learning/label_sheet.hpp"

namespace oreflow::core {
namespace {

std::string normal_path(std::string path) {
  std::ranges::replace(path, '\\', '/');
  while (path.ends_with('/')) path.pop_back();
  return lower_case(std::move(path));
}

// A file and then each folder above it.
std::vector<std::string> places_of(const std::string& source) {
  std::vector<std::string> places{normal_path(source)};
  while (places.back().find('/') != std::string::npos)
    places.push_back(places.back().substr(0, places.back().rfind('/')));
  return places;
}

// Clips are often just numbered.
bool holds_names(const TableColumn& column) {
  return column.kind == TableColumn::Kind::text || column.name == "clip" || column.name == "folder";
}

class Places {
 public:
  explicit Places(const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) {
      for (const std::string& place : places_of(sample.source)) {
        if (!whole_.insert(place).second) break;
        const std::size_t dot = place.rfind('.');
        const bool is_file = place.size() == sample.source.size();
        const bool has_extension =
            is_file && dot != std::string::npos && place.find('/', dot) == std::string::npos;
        for (std::size_t start = 0; start != std::string::npos; start = next_part(place, start)) {
          by_ending_[place.substr(start)].insert(place);
          if (has_extension) by_ending_[place.substr(start, dot - start)].insert(place);
        }
      }
    }
  }

  // Spares going through every clip's "1.jpg" for each row.
  std::set<std::string> find_in_folder(const Table& table, std::size_t row, const TableColumn& names) const {
    std::set<std::string> found;
    for (const TableColumn& column : table.columns) {
      if (&column == &names || !holds_names(column)) continue;
      const auto inside = by_ending_.find(normal_path(column.texts[row] + "/" + names.texts[row]));
      if (inside != by_ending_.end() && (found.empty() || inside->second.size() < found.size()))
        found = inside->second;
    }
    return found;
  }

  // A name may be a place's last parts, with or without its extension, or a longer path that ends in it.
  std::set<std::string> find(const std::string& written) const {
    const std::string name = normal_path(written);
    if (whole_.contains(name)) return {name};
    if (const auto found = by_ending_.find(name); found != by_ending_.end()) return found->second;
    for (std::size_t start = 0; start != std::string::npos; start = next_part(name, start))
      if (whole_.contains(name.substr(start))) return {name.substr(start)};
    return {};
  }

 private:
  static std::size_t next_part(const std::string& path, std::size_t start) {
    const std::size_t slash = path.find('/', start);
    return slash == std::string::npos ? slash : slash + 1;
  }

  std::set<std::string> whole_;
  std::map<std::string, std::set<std::string>> by_ending_;
};

void narrow_by_other_cells(const Table& table, std::size_t row, std::set<std::string>& places) {
  for (const TableColumn& column : table.columns) {
    if (places.size() < 2 || !holds_names(column)) continue;
    std::set<std::string> inside = places;
    const std::string folder = "/" + normal_path(column.texts[row]) + "/";
    std::erase_if(inside,
                  [&](const std::string& place) { return ("/" + place).find(folder) == std::string::npos; });
    if (!inside.empty()) places = std::move(inside);
  }
}

}  // namespace

std::vector<RowGroup> group_by_name(const std::vector<Sample>& samples, const Table& table,
                                    const TableColumn& names, const std::string& path) {
  const Places places(samples);
  std::map<std::string, RowGroup> groups;
  for (std::size_t row = 0; row < names.texts.size(); ++row) {
    if (names.texts[row].empty()) continue;
    std::set<std::string> found = places.find_in_folder(table, row, names);
    if (found.empty()) found = places.find(names.texts[row]);
    narrow_by_other_cells(table, row, found);
    if (found.size() > 1)
      throw std::runtime_error(fmt::format("{}:{}: '{}' could be {} or {}: write it with its folder", path,
                                           table.lines[row], names.texts[row], *found.begin(),
                                           *std::next(found.begin())));
    if (!found.empty()) groups[*found.begin()].rows.push_back(row);
  }
  // A row for a file outranks one for its folder.
  for (std::size_t i = 0; i < samples.size() && !groups.empty(); ++i) {
    const std::vector<std::string> own = places_of(samples[i].source);
    const auto nearest =
        std::ranges::find_if(own, [&](const std::string& place) { return groups.contains(place); });
    if (nearest != own.end()) groups[*nearest].samples.push_back(i);
  }
  std::vector<RowGroup> list;
  list.reserve(groups.size());
  for (auto& group : groups) list.push_back(std::move(group.second));
  return list;
}

}  // namespace oreflow::core
