#include "learning/label_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace oreflow::core {
namespace {

constexpr std::size_t kNone = Matches::kNone;

// Windows' "Copy as path" adds quotation marks.
std::string normal_path(std::string path) {
  std::erase(path, '"');
  std::ranges::replace(path, '\\', '/');
  while (path.ends_with('/')) path.pop_back();
  return lower_case(std::move(path));
}

std::size_t next_part(const std::string& path, std::size_t start) {
  const std::size_t slash = path.find('/', start);
  return slash == std::string::npos ? slash : slash + 1;
}

// Clips are often just numbered.
bool holds_names(const TableColumn& column) {
  return column.kind == TableColumn::Kind::text || column.name == "clip" || column.name == "folder";
}

}  // namespace

Places::Places(const std::vector<Sample>& samples) {
  files_.reserve(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i)
    files_.push_back(i > 0 && samples[i].source == samples[i - 1].source
                         ? files_.back()
                         : add(normal_path(samples[i].source), true));
}

std::size_t Places::add(const std::string& path, bool is_file) {
  if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  const std::size_t slash = path.rfind('/');
  const std::size_t folder = slash == std::string::npos ? kNone : add(path.substr(0, slash), false);
  const std::size_t place = by_path_[path] = places_.size();
  places_.push_back({path, folder});
  const std::size_t dot = path.rfind('.');
  // A table's row is "FILE:LINE", and has no extension.
  const bool has_extension =
      is_file && dot != std::string::npos && path.find_first_of("/:", dot) == std::string::npos;
  for (std::size_t start = 0; start != std::string::npos; start = next_part(path, start)) {
    by_ending_[path.substr(start)].push_back(place);
    if (has_extension) by_ending_[path.substr(start, dot - start)].push_back(place);
  }
  return place;
}

// A name may be a place's last parts, with or without its extension, or a longer path that ends in it.
Places::Found Places::find(const std::string& written) const {
  const std::string name = normal_path(written);
  if (const auto found = by_ending_.find(name); found != by_ending_.end() && !by_path_.contains(name))
    return found->second;
  for (std::size_t start = 0; start != std::string::npos; start = next_part(name, start))
    if (const auto found = by_path_.find(name.substr(start)); found != by_path_.end()) return {found->second};
  return {};
}

// Spares going through every clip's "1.jpg" for each row.
Places::Found Places::find_in_folder(const std::vector<const TableColumn*>& others, std::size_t row,
                                     const std::string& name) const {
  const Found* fewest = nullptr;
  for (const TableColumn* column : others) {
    const auto inside = by_ending_.find(normal_path(fmt::format("{}/{}", column->texts[row], name)));
    if (inside != by_ending_.end() && (fewest == nullptr || inside->second.size() < fewest->size()))
      fewest = &inside->second;
  }
  return fewest != nullptr ? *fewest : Found();
}

void Places::narrow(const std::vector<const TableColumn*>& others, std::size_t row, Found& found) const {
  for (const TableColumn* column : others) {
    if (found.size() < 2) return;
    const std::string folder = fmt::format("/{}/", normal_path(column->texts[row]));
    Found inside = found;
    std::erase_if(inside, [&](std::size_t place) {
      return ("/" + places_[place].path).find(folder) == std::string::npos;
    });
    if (!inside.empty()) found = std::move(inside);
  }
}

std::vector<RowGroup> Places::group_by_name(const Table& table, const TableColumn& names,
                                            const std::string& path) const {
  const auto is_place = [&](const std::string& text) { return !find(text).empty(); };
  if (std::ranges::none_of(names.texts, is_place)) return {};
  // Only a column that names a folder somewhere can tell two files of one name apart.
  std::vector<const TableColumn*> others;
  for (const TableColumn& column : table.columns)
    if (&column != &names && holds_names(column) && std::ranges::any_of(column.texts, is_place))
      others.push_back(&column);

  std::vector<RowGroup> groups(places_.size());
  for (std::size_t row = 0; row < names.texts.size(); ++row) {
    if (names.texts[row].empty()) continue;
    Found found = find_in_folder(others, row, names.texts[row]);
    if (found.empty()) found = find(names.texts[row]);
    narrow(others, row, found);
    if (found.size() > 1)
      throw std::runtime_error(fmt::format("{}:{}: '{}' could be {} or {}: write it with its folder", path,
                                           table.lines[row], names.texts[row], places_[found[0]].path,
                                           places_[found[1]].path));
    if (!found.empty()) groups[found[0]].rows.push_back(row);
  }
  // A row for a file outranks one for its folder.
  for (std::size_t sample = 0; sample < files_.size(); ++sample) {
    std::size_t place = files_[sample];
    while (place != kNone && groups[place].rows.empty()) place = places_[place].folder;
    if (place != kNone) groups[place].samples.push_back(sample);
  }
  std::erase_if(groups, [](const RowGroup& group) { return group.rows.empty(); });
  return groups;
}

}  // namespace oreflow::core
