#include "service/roster.hpp"

#include <algorithm>

#include "service/plant_file.hpp"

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

void load(Draft& draft, const Folders& shipped) {
  const Location named_at = draft.document.where;
  try {
    draft.document = load_document(draft.spec.graph, shipped, draft.errors);
  } catch (const SettingError& error) {
    draft.errors.emplace_back(error.where.line == 0 && named_at.line > 0 ? named_at : error.where,
                              error.what());
    draft.document = {};
  }
  if (draft.spec.in_plant_file) draft.document.name = draft.spec.name;
}

void complete(Draft& draft, const RosterRequest& request, const SiteFile& site) {
  LineSpec& spec = draft.spec;
  std::vector<Override> overrides;
  // Many lines cannot share standard output, and each has its history.
  if (const Setting* output = draft.document.params.find("output"); spec.in_plant_file && output != nullptr)
    if (const Setting* path = output->find("default"); path != nullptr && path->text == "-")
      overrides.push_back({"", "output", Setting::scalar("/dev/null", path->where)});
  for (const Override& given : spec.overrides)
    if (!given.line.empty() || given.applies_to(draft.document)) overrides.push_back(given);
  const auto from_files = static_cast<std::ptrdiff_t>(overrides.size());
  for (const Override& given : request.overrides)
    if (given.applies_to(draft.document)) overrides.push_back(given);
  // A service starts again with the same command line, which must not undo what was done in the control room.
  for (std::size_t i = 0; i < site.params.keys.size(); ++i)
    overrides.insert(spec.kept ? overrides.end() : overrides.begin() + from_files,
                     {spec.name, site.params.keys[i].text, site.params.items[i]});
  spec.overrides = std::move(overrides);

  if (!request.model.empty() && spec.model.empty()) {
    spec.model = request.model;
    draft.may_lack_learner = true;
  }
  if ((spec.kept || spec.model.empty()) && site.model_holds_over(spec.model)) spec.model = site.model;
  std::vector<Document> alone{std::move(draft.document)};
  resolve(alone, spec.overrides, draft.errors);
  draft.document = std::move(alone[0]);
}

}  // namespace

std::vector<Draft> read_roster(const RosterRequest& request, const std::map<std::string, SiteFile>& changes,
                               Errors& errors) {
  std::vector<Draft> drafts;
  for (const std::string& graph : request.graphs) {
    if (!is_plant_file(graph))
      drafts.push_back({.spec = {.graph = graph, .kept = request.kept}});
    else if (request.graphs.size() == 1)
      collecting(errors, [&] { drafts = read_plant_file(graph, errors); });
    else
      errors.emplace_back(Location{graph}, "a plant file goes alone: list the other graphs among its lines");
  }

  std::vector<Document> documents;
  std::vector<Override> for_any_line = request.overrides;
  bool all_read = errors.empty();
  for (Draft& draft : drafts) {
    if (!draft.spec.graph.empty()) load(draft, request.shipped);
    all_read = all_read && !draft.document.where.file.empty();
    documents.push_back(draft.document);
    std::ranges::copy_if(draft.spec.overrides, std::back_inserter(for_any_line),
                         [](const Override& given) { return given.line.empty(); });
  }
  make_names_unique(documents);
  if (all_read) refuse_unused(for_any_line, documents, errors);

  for (std::size_t i = 0; i < drafts.size(); ++i) {
    Draft& draft = drafts[i];
    if (draft.document.where.file.empty()) continue;
    draft.spec.name = draft.document.name = documents[i].name;
    draft.spec.site_file = site_file_of(draft.spec, request);
    try {
      const auto changed = changes.find(draft.spec.name);
      complete(draft, request,
               changed != changes.end() ? changed->second : SiteFile::read(draft.spec.site_file));
    } catch (const SettingError& error) {
      draft.errors.push_back(error);
      draft.document = {};
    }
  }
  return drafts;
}

}  // namespace oreflow::core
