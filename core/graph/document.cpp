#include "graph/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using Kind = Setting::Kind;

class Loader {
 public:
  Loader(const Folders& shipped, Errors& errors) : shipped_(shipped), errors_(errors) {}

  Document load(const std::string& graph) {
    const fs::path path = locate(Setting::scalar(graph, {graph}), {});
    Document document{.name = path.stem().string(), .where = {path.string(), 1, 1}};
    merge_file(path, document);
    return document;
  }

 private:
  fs::path locate(const Setting& graph, const fs::path& beside) const {
    std::error_code error;
    fs::path path = beside / graph.text;
    // `include: monitor` in a user's own monitor.yaml means the shipped one, so no extension is tried.
    if (fs::exists(path, error) && !fs::is_directory(path, error)) return path;
    for (const fs::path& folder : shipped_)
      if (path = folder / (graph.text + ".yaml"); fs::is_regular_file(path, error)) return path;
    throw SettingError(graph.where, fmt::format("no file or shipped graph is named '{}'{}", graph.text,
                                                suggestion(graph.text, shipped_graphs(shipped_))));
  }

  static Setting section(const Setting& root, const char* key) {
    Setting map;
    if (const Setting* found = root.find(key); found != nullptr && found->kind != Kind::null)
      read(*found, map);
    return map;
  }

  void merge_file(const fs::path& path, Document& document) {
    const Setting root = read_yaml_file(path, errors_);
    const Location top{path.string(), 1, 1};
    if (root.kind != Kind::map) throw SettingError(top, "not a graph: expected 'oreflow: 1' and 'nodes:'");
    refuse_other_keys(root, {"oreflow", "name", "help", "include", "params", "nodes", "learn"}, errors_);
    // Without a version, the rest is most likely of this one, and worth checking.
    if (root.find("oreflow") == nullptr)
      collecting(errors_, [&] { require_format(root, top); });
    else
      require_format(root, top);
    if (const Setting* name = root.find("name"); name != nullptr && open_.empty()) read(*name, document.name);

    open_.push_back(fs::weakly_canonical(path));
    if (const Setting* includes = root.find("include"))
      merge_includes(*includes, path.parent_path(), document);
    open_.pop_back();
    merge_params(section(root, "params"), document.params);
    merge_nodes(section(root, "nodes"), document.nodes);
    const Setting learn = section(root, "learn");
    for (std::size_t i = 0; i < learn.keys.size(); ++i) document.learn.set(learn.keys[i], learn.items[i]);
  }

  void merge_includes(const Setting& includes, const fs::path& beside, Document& document) {
    for (const Setting& include : includes.kind == Kind::list ? includes.items : std::vector{includes}) {
      const fs::path path = locate(include, beside);
      if (std::ranges::count(open_, fs::weakly_canonical(path)) > 0)
        throw SettingError(include.where, fmt::format("include cycle: {} includes itself", path.string()));
      if (++included_ > kMaxIncludes)
        throw SettingError(include.where, fmt::format("past the limit of {} includes", kMaxIncludes));
      merge_file(path, document);
    }
  }

  static void merge_entry(const Setting& name, const Setting& entry, Setting& into) {
    const Setting* earlier = into.find(name.text);
    Setting merged = earlier != nullptr ? *earlier : entry;
    for (std::size_t i = 0; i < entry.keys.size(); ++i) merged.set(entry.keys[i], entry.items[i]);
    into.set(name, std::move(merged));
  }

  void merge_params(const Setting& params, Setting& into) {
    for (std::size_t i = 0; i < params.keys.size(); ++i) {
      Setting entry = params.items[i];
      if (entry.kind != Kind::map) {
        entry = {};
        entry.set(Setting::scalar("default"), params.items[i]);
      }
      refuse_other_keys(entry, {"default", "help"}, errors_);
      merge_entry(params.keys[i], entry, into);
    }
  }

  // An included node that gets another type keeps its edges and loses its parameters.
  static void drop_old_params(const Setting& name, const Setting& entry, Setting& into) {
    const Setting* earlier = into.find(name.text);
    const Setting* type = entry.find("type");
    if (earlier == nullptr || type == nullptr) return;
    if (const Setting* old = earlier->find("type"); old != nullptr && old->text == type->text) return;
    Setting edges = entry;
    for (const char* key : {"in", "feedback", "prefix"})
      if (const Setting* value = earlier->find(key)) edges.set(Setting::scalar(key, value->where), *value);
    into.set(name, std::move(edges));
  }

  void merge_nodes(const Setting& nodes, Setting& into) {
    if (nodes.keys.size() + into.keys.size() > kMaxNodes)
      throw SettingError(nodes.where, fmt::format("past the limit of {} nodes", kMaxNodes));
    for (std::size_t i = 0; i < nodes.keys.size(); ++i) {
      const Setting& name = nodes.keys[i];
      const Setting& entry = nodes.items[i];
      const Setting* earlier = into.find(name.text);
      if (entry.kind == Kind::null && earlier != nullptr) {
        const auto position = earlier - into.items.data();
        into.keys.erase(into.keys.begin() + position);
        into.items.erase(into.items.begin() + position);
      } else if (entry.kind != Kind::map) {
        throw SettingError(entry.where,
                           fmt::format("expected a node, such as '{}: {{type: ..., in: ...}}'", name.text));
      } else {
        drop_old_params(name, entry, into);
        merge_entry(name, entry, into);
      }
    }
  }

  const Folders& shipped_;
  Errors& errors_;
  Folders open_;
  std::size_t included_ = 0;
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
  return Loader(shipped, errors).load(graph);
}

}  // namespace oreflow::core
