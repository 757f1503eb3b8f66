#include "graph/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <unordered_map>

#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using Kind = Setting::Kind;

// Finds the keys of a map by name, where Setting::find would compare them all.
class IndexedMap {
 public:
  explicit IndexedMap(Setting& map) : map_(map) {
    for (std::size_t i = 0; i < map.keys.size(); ++i) positions_[map.keys[i].text] = i;
  }

  // Null for a new key.
  Setting& operator[](const Setting& key) {
    const auto entry = positions_.emplace(key.text, map_.keys.size());
    if (entry.second) {
      map_.kind = Kind::map;
      map_.keys.push_back(key);
      map_.items.emplace_back();
    }
    return map_.items[entry.first->second];
  }

 private:
  Setting& map_;
  std::unordered_map<std::string, std::size_t> positions_;
};

void merge_keys(const Setting& from, Setting& into) {
  if (into.kind == Kind::null) {
    into = from;
    return;
  }
  IndexedMap index(into);
  for (std::size_t i = 0; i < from.keys.size(); ++i) index[from.keys[i]] = from.items[i];
}

fs::path locate(const Setting& graph, const fs::path& beside, const Folders& shipped) {
  std::string name;
  read(graph, name);
  std::error_code error;
  fs::path path = beside / name;
  const bool is_folder = fs::is_directory(path, error);
  // `include: monitor` in a user's own monitor.yaml means the shipped one, so no extension is tried.
  if (fs::exists(path, error) && !is_folder) return path;
  for (const fs::path& folder : shipped)
    if (path = folder / (name + ".yaml"); fs::is_regular_file(path, error)) return path;
  if (is_folder)
    throw SettingError(
        graph.where,
        fmt::format("'{}' is a folder, and a graph is a YAML file (footage goes after --input)", name));
  const bool backslashes = name.find('\\') != std::string::npos;
  throw SettingError(graph.where, fmt::format("no file or shipped graph is named '{}'{}", name,
                                              backslashes ? " (write paths with /)"
                                                          : suggestion(name, shipped_graphs(shipped))));
}

// Empty for what may be one.
std::string not_a_graph(const Setting& root) {
  if (root.kind != Kind::map) return "not a graph: expected 'oreflow: 1' and 'nodes:'";
  if (root.find("nodes") != nullptr || root.find("include") != nullptr) return "";
  if (root.find("tests") != nullptr) return "not a graph, but a file for `oreflow test`";
  if (root.find("lines") != nullptr) return "not a graph, but a plant file";
  return "";
}

class Loader {
 public:
  Loader(const Folders& shipped, Errors& errors) : shipped_(shipped), errors_(errors) {}

  Document load(const Setting& root, const fs::path& path) {
    document_ = {.name = path.stem().string(), .where = {path.string(), 1, 1}};
    merge_file(root, path);
    drop_removed_nodes();
    return std::move(document_);
  }

 private:
  static Setting section(const Setting& root, const char* key) {
    Setting map;
    if (const Setting* found = root.find(key); found != nullptr && found->kind != Kind::null)
      read(*found, map);
    return map;
  }

  void merge_file(const Setting& root, const fs::path& path) {
    const Location top{path.string(), 1, 1};
    if (const std::string why = not_a_graph(root); !why.empty()) throw SettingError(top, why);
    budget_.spend(root, top);
    refuse_other_keys(root, {"oreflow", "name", "help", "include", "params", "nodes", "learn"}, errors_);
    // Without a version, the rest is most likely of this one, and worth checking.
    if (root.find("oreflow") == nullptr)
      collecting(errors_, [&] { require_format(root, top); });
    else
      require_format(root, top);
    if (const Setting* name = root.find("name"); name != nullptr && name->kind != Kind::null && open_.empty())
      read(*name, document_.name);

    open_.push_back(path);
    for (const Setting& include : values_under(root, "include")) merge_include(include, path.parent_path());
    open_.pop_back();
    merge_params(section(root, "params"));
    merge_nodes(section(root, "nodes"));
    merge_keys(section(root, "learn"), document_.learn);
  }

  void merge_include(const Setting& include, const fs::path& beside) {
    const fs::path path = locate(include, beside, shipped_);
    std::error_code error;
    // A pipe or a terminal could keep a reload waiting for ever.
    if (!fs::is_regular_file(path, error))
      throw SettingError(include.where, fmt::format("{} is not a plain file", path.string()));
    if (std::ranges::any_of(open_, [&](const fs::path& other) { return fs::equivalent(path, other, error); }))
      throw SettingError(include.where, fmt::format("include cycle: {} includes itself", path.string()));
    if (++included_ > kMaxIncludes)
      throw SettingError(include.where, fmt::format("past the limit of {} includes", kMaxIncludes));
    included_bytes_ += fs::file_size(path, error);
    if (included_bytes_ > kMaxYamlBytes)
      throw SettingError(include.where, fmt::format("past the limit of {} bytes of includes", kMaxYamlBytes));
    merge_file(read_yaml_file(path, errors_), path);
  }

  void merge_params(const Setting& params) {
    for (std::size_t i = 0; i < params.keys.size(); ++i) {
      Setting entry = params.items[i];
      if (entry.kind != Kind::map) {
        entry = {};
        entry.set(Setting::scalar("default"), params.items[i]);
      }
      refuse_other_keys(entry, {"default", "help"}, errors_);
      merge_keys(entry, params_[params.keys[i]]);
    }
  }

  // An included node that gets another type keeps its edges and loses its parameters.
  static void drop_old_params(const Setting& entry, Setting& earlier) {
    const Setting* type = entry.find("type");
    if (type == nullptr || earlier.kind == Kind::null) return;
    if (const Setting* old = earlier.find("type"); old != nullptr && old->text == type->text) return;
    Setting edges = entry;
    for (const char* key : {"in", "feedback", "prefix"})
      if (const Setting* value = earlier.find(key)) edges.set(Setting::scalar(key, value->where), *value);
    earlier = std::move(edges);
  }

  void merge_nodes(const Setting& nodes) {
    for (std::size_t i = 0; i < nodes.keys.size(); ++i) {
      const Setting& entry = nodes.items[i];
      Setting& merged = nodes_[nodes.keys[i]];
      if (document_.nodes.keys.size() > kMaxNodes)
        throw SettingError(nodes.where, fmt::format("past the limit of {} nodes", kMaxNodes));
      if (entry.kind == Kind::null && merged.kind != Kind::null) {
        merged = {};
      } else if (entry.kind != Kind::map) {
        throw SettingError(entry.where, fmt::format("expected a node, such as '{}: {{type: ..., in: ...}}'",
                                                    nodes.keys[i].text));
      } else {
        drop_old_params(entry, merged);
        merge_keys(entry, merged);
      }
    }
  }

  void drop_removed_nodes() {
    Setting all = std::exchange(document_.nodes, {.kind = Kind::map});
    for (std::size_t i = 0; i < all.keys.size(); ++i) {
      if (all.items[i].kind == Kind::null) continue;
      document_.nodes.keys.push_back(std::move(all.keys[i]));
      document_.nodes.items.push_back(std::move(all.items[i]));
    }
  }

  const Folders& shipped_;
  Errors& errors_;
  Document document_;
  IndexedMap params_{document_.params};
  IndexedMap nodes_{document_.nodes};
  YamlBudget budget_{"with all includes"};
  Folders open_;
  std::size_t included_ = 0;
  std::uintmax_t included_bytes_ = 0;
};

}  // namespace

std::vector<Setting> values_under(const Setting& entry, const char* key) {
  const Setting* value = entry.find(key);
  if (value == nullptr || value->kind == Setting::Kind::null) return {};
  return value->kind == Setting::Kind::list ? value->items : std::vector{*value};
}

void refuse_other_keys(const Setting& map, const std::vector<std::string>& known, Errors& errors) {
  for (const Setting& key : map.keys)
    if (std::ranges::count(known, key.text) == 0)
      errors.emplace_back(key.where,
                          fmt::format("unknown key '{}'{}", key.text, suggestion(key.text, known)));
}

void require_format(const Setting& root, const Location& top) {
  const Setting* version = root.find("oreflow");
  if (version == nullptr) throw SettingError(top, "the format's version is missing: add 'oreflow: 1'");
  if (version->text != "1")
    throw SettingError(version->where,
                       fmt::format("this program reads 'oreflow: 1', not '{}'", version->flow_text()));
}

std::vector<std::string> shipped_graphs(const Folders& shipped) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const fs::path& folder : shipped)
    for (const auto& file : fs::directory_iterator(folder, ignored))
      if (file.path().extension() == ".yaml") names.insert(file.path().stem().string());
  return {names.begin(), names.end()};
}

Document load_document(const std::string& graph, const Folders& shipped, Errors& errors) {
  const fs::path path = locate(Setting::scalar(graph, {graph}), {}, shipped);
  return document_from(read_yaml_file(path, errors), path, shipped, errors);
}

Document document_from(const Setting& root, const fs::path& path, const Folders& shipped, Errors& errors) {
  return Loader(shipped, errors).load(root, path);
}

}  // namespace oreflow::core
