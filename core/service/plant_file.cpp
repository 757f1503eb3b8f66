#include "service/plant_file.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "service/attendant.hpp"
#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNameBytes = 80;

void fill_in(Setting& setting, const std::string& name, const std::string& value) {
  for (Setting& item : setting.items) fill_in(item, name, value);
  boost::replace_all(setting.text, "${" + name + "}", value);
  boost::replace_all(setting.text, "$" + name, value);
}

class LineReader {
 public:
  LineReader(fs::path folder, Draft& draft) : folder_(std::move(folder)), draft_(draft), spec_(draft.spec) {}

  void take(Setting entry, bool is_default) {
    if (entry.kind == Setting::Kind::null) return;
    if (entry.kind != Setting::Kind::map)
      throw SettingError(entry.where, "expected a line, such as '{graph: monitor, params: {input: ...}}'");
    fill_in(entry, "line", spec_.name);
    fill_in(entry, "plant", fs::absolute(folder_ / ".").parent_path());
    std::vector<std::string> known{"graph", "params", "model", "own_process", "stuck_after_s"};
    for (const AttendantKind::Description& kind : AttendantKind::all())
      known.insert(known.end(), kind.plant_keys.begin(), kind.plant_keys.end());
    refuse_other_keys(entry, known, draft_.errors);
    for (std::size_t i = 0; i < entry.keys.size(); ++i)
      collecting(draft_.errors, [&] { take_key(entry.keys[i], entry.items[i], is_default); });
  }

 private:
  void take_key(const Setting& key, const Setting& value, bool is_default) {
    if (value.kind == Setting::Kind::null) return;
    if (key.text == "graph") {
      read(value, spec_.graph);
      draft_.document.where = value.where;
      if (std::error_code absent; fs::is_regular_file(folder_ / spec_.graph, absent))
        spec_.graph = folder_ / spec_.graph;
    } else if (key.text == "model") {
      read(value, spec_.model);
      spec_.model = folder_ / spec_.model;
      draft_.may_lack_learner = is_default;
    } else if (key.text == "params") {
      Setting params;
      read(value, params);
      add_overrides(params, is_default ? "" : spec_.name, spec_.overrides);
    } else if (key.text == "own_process") {
      read(value, spec_.own_process);
    } else if (key.text == "stuck_after_s") {
      read(value, spec_.stuck_after_s);
      if (spec_.stuck_after_s <= 0) throw SettingError(value.where, "stuck_after_s must be above 0");
    } else {
      spec_.options.set(key, value);
    }
  }

  fs::path folder_;
  Draft& draft_;
  LineSpec& spec_;
};

}  // namespace

bool is_plant_file(const std::string& path) {
  Errors told_when_it_is_read;
  bool has_lines = false;
  if (std::error_code absent; fs::is_regular_file(path, absent))
    collecting(told_when_it_is_read,
               [&] { has_lines = read_yaml_file(path, told_when_it_is_read).find("lines") != nullptr; });
  return has_lines;
}

bool is_plant_file(const Setting& root) {
  if (root.find("lines") != nullptr) return true;
  if (root.find("nodes") != nullptr || root.find("include") != nullptr) return false;
  return std::ranges::any_of(root.keys, [](const Setting& key) {
    return key.text == "defaults" || strcasecmp(key.text.c_str(), "lines") == 0;
  });
}

std::vector<Draft> read_plant_file(const Setting& root, const fs::path& path, Errors& errors) {
  const Location top{path.string(), 1, 1};
  refuse_other_keys(root, {"oreflow", "name", "help", "defaults", "lines"}, errors);
  require_format(root, top);
  const Setting* lines = root.find("lines");
  if (lines == nullptr || lines->keys.empty())
    throw SettingError(lines != nullptr ? lines->where : top,
                       "expected lines by name, such as 'rougher-1: {graph: monitor}'");
  if (lines->keys.size() > kMaxLines)
    throw SettingError(lines->where, fmt::format("past the limit of {} lines", kMaxLines));

  const Setting* defaults = root.find("defaults");
  YamlBudget budget("with the defaults given to every line", kMaxFullGraphs);
  for (std::size_t i = 0; defaults != nullptr && i < lines->keys.size(); ++i)
    budget.spend(*defaults, defaults->where);

  std::vector<Draft> drafts;
  for (std::size_t i = 0; i < lines->keys.size(); ++i) {
    const Setting& name = lines->keys[i];
    Draft& draft = drafts.emplace_back();
    draft.spec = {.name = name.text, .kept = true, .in_plant_file = true};
    if (name.text.empty() || name.text.size() > kMaxNameBytes)
      draft.errors.emplace_back(name.where, fmt::format("a line's name has 1 to {} bytes", kMaxNameBytes));
    LineReader reader(path.parent_path(), draft);
    if (defaults != nullptr) collecting(errors, [&] { reader.take(*defaults, true); });
    collecting(draft.errors, [&] { reader.take(lines->items[i], false); });
    if (draft.spec.graph.empty() && draft.errors.empty())
      draft.errors.emplace_back(name.where, fmt::format("line '{}' needs a 'graph:'", name.text));
  }
  return drafts;
}

}  // namespace oreflow::core
