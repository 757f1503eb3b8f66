#include "service/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "service/line_plan.hpp"
#include "service/plant_file.hpp"
#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;

fs::path site_file_of(const LineSpec& spec, const RosterRequest& request) {
  const std::string name = folder_name(spec.name) + ".site.yaml";
  if (std::error_code absent; fs::is_regular_file(spec.graph, absent))
    return fs::absolute(spec.graph).replace_filename(name);
  if (spec.in_plant_file) return fs::absolute(request.graphs[0]).replace_filename(name);
  // A shipped graph's folder is not the user's.
  return spec.kept ? request.state.line(spec.name) / "site.yaml" : fs::path();
}

bool is_read(const Draft& draft) { return !draft.document.where.file.empty(); }

// Lists a run's lines and gives each its graph. A file is read once, however many lines share it.
class RosterReader {
 public:
  explicit RosterReader(const RosterRequest& request) : request_(request) {}

  // `only` spares reading the graphs of a plant file's other lines.
  Roster read(const std::string& only = "") {
    for (const std::string& graph : request_.graphs) list(graph);
    if (roster_.of_plant_file && !only.empty())
      std::erase_if(roster_.lines, [&](const Draft& draft) { return draft.spec.name != only; });
    try {
      for (Draft& draft : roster_.lines)
        if (!draft.spec.graph.empty()) load(draft);
    } catch (const SettingError& too_much) {
      roster_.errors.push_back(too_much);
      roster_.lines.clear();
    }
    return std::move(roster_);
  }

 private:
  struct Loaded {
    Document document;
    Errors errors;
  };

  void list(const std::string& graph) {
    std::error_code absent;
    if (!graphs_.contains(graph) && fs::exists(graph, absent) && !fs::is_directory(graph, absent)) {
      Loaded file;
      Setting root;
      collecting(file.errors, [&] {
        root = read_yaml_file(graph, file.errors);
        if (!is_plant_file(root)) file.document = document_from(root, graph, request_.shipped, file.errors);
      });
      if (is_plant_file(root)) return list_plant(root, graph, file.errors);
      graphs_.emplace(graph, std::move(file));
    }
    roster_.lines.push_back({.spec = {.graph = graph, .kept = request_.kept}});
  }

  void list_plant(const Setting& root, const std::string& path, const Errors& of_its_yaml) {
    Errors& errors = roster_.errors;
    errors.insert(errors.end(), of_its_yaml.begin(), of_its_yaml.end());
    roster_.of_plant_file = request_.graphs.size() == 1;
    if (roster_.of_plant_file)
      collecting(errors, [&] { roster_.lines = read_plant_file(root, path, errors); });
    else
      errors.emplace_back(Location{path}, "a plant file goes alone: list the other graphs among its lines");
  }

  void load(Draft& draft) {
    const std::string& graph = draft.spec.graph;
    const bool is_new = !graphs_.contains(graph);
    Loaded& file = graphs_[graph];
    if (is_new)
      collecting(file.errors, [&] { file.document = load_document(graph, request_.shipped, file.errors); });
    const Location named_at = draft.document.where;
    for (const SettingError& error : file.errors) {
      budget_.spend({}, error.where);
      draft.errors.emplace_back(error.where.line == 0 && named_at.line > 0 ? named_at : error.where,
                                error.what());
    }
    for (const Setting* part : {&file.document.params, &file.document.nodes, &file.document.learn})
      budget_.spend(*part, named_at.line > 0 ? named_at : file.document.where);
    draft.document = file.document;
    if (is_read(draft) && !draft.spec.in_plant_file) draft.spec.name = unique(draft.document.name);
    draft.document.name = draft.spec.name;
  }

  std::string unique(const std::string& wanted) {
    std::string name = wanted;
    for (int& copies = copies_[wanted]; !names_.insert(name).second;)
      name = fmt::format("{}-{}", wanted, ++copies + 1);
    return name;
  }

  const RosterRequest& request_;
  Roster roster_;
  std::map<std::string, Loaded> graphs_;
  std::set<std::string> names_;
  std::map<std::string, int> copies_;
  YamlBudget budget_{"in the graphs of all lines", kMaxFullGraphs};
};

// An option or a plant's default that no line takes is a slip.
void refuse_unused_by_all(const RosterRequest& request, Roster& roster) {
  if (!roster.errors.empty() || roster.lines.empty() || !std::ranges::all_of(roster.lines, is_read)) return;
  std::vector<const Document*> documents;
  documents.reserve(roster.lines.size());
  for (const Draft& draft : roster.lines) documents.push_back(&draft.document);
  std::vector<Override> overrides = request.overrides;
  std::ranges::copy_if(roster.lines[0].spec.overrides, std::back_inserter(overrides),
                       [](const Override& given) { return given.line.empty(); });
  refuse_unused(overrides, documents, roster.errors);
}

void apply_overrides(Draft& draft, const RosterRequest& request, const SiteFile& site) {
  LineSpec& spec = draft.spec;
  std::vector<Override> overrides;
  // Many lines cannot share standard output, and each has its history.
  if (const Setting* output = draft.document.params.find("output"); spec.in_plant_file && output != nullptr)
    if (const Setting* path = output->find("default"); path != nullptr && path->text == "-")
      overrides.push_back({"", "output", Setting::scalar("/dev/null", path->where)});
  for (const Override& given : spec.overrides)
    if (!given.line.empty() || given.applies_to(draft.document)) overrides.push_back(given);
  if (!spec.kept) add_overrides(site.params, spec.name, overrides);
  for (const Override& given : request.overrides)
    if (given.applies_to(draft.document)) overrides.push_back(given);
  // A service starts again with the same command line, which must not undo what was done in the control room.
  if (spec.kept) add_overrides(site.params, spec.name, overrides);
  spec.overrides = std::move(overrides);

  if (!request.model.empty() && spec.model.empty()) {
    spec.model = request.model;
    draft.may_lack_learner = true;
  }
  if ((spec.kept || spec.model.empty()) && site.model_holds_over(spec.model)) spec.model = site.model;
  resolve(draft.document, spec.overrides, draft.errors);
}

// Without a `site`, the line's own is read.
void complete(Draft& draft, const RosterRequest& request, const SiteFile* site) {
  if (!is_read(draft)) return;
  draft.spec.site_file = site_file_of(draft.spec, request);
  try {
    apply_overrides(draft, request, site != nullptr ? *site : SiteFile::read(draft.spec.site_file));
  } catch (const SettingError& error) {
    draft.errors.push_back(error);
    draft.document = {};
  }
}

}  // namespace

Roster read_roster(const RosterRequest& request) {
  Roster roster = RosterReader(request).read();
  refuse_unused_by_all(request, roster);
  YamlBudget budget("in the graphs of all lines, with parameters filled in", kMaxFullGraphs);
  try {
    for (Draft& draft : roster.lines) {
      complete(draft, request, nullptr);
      budget.spend(draft.document.nodes, draft.document.where);
    }
  } catch (const SettingError& too_much) {
    roster.errors.push_back(too_much);
    roster.lines.clear();
  }
  return roster;
}

Draft read_line(const RosterRequest& request, const std::string& name, const SiteFile& site) {
  Roster roster = RosterReader(request).read(name);
  Errors& errors = roster.errors;
  for (Draft& draft : roster.lines) {
    if (draft.spec.name != name) {
      errors.insert(errors.end(), draft.errors.begin(), draft.errors.end());
    } else if (errors.empty()) {
      complete(draft, request, &site);
      return std::move(draft);
    }
  }
  throw std::runtime_error(errors.empty() ? "the plant file no longer has the line '" + name + "'"
                                          : errors_text(errors));
}

}  // namespace oreflow::core
