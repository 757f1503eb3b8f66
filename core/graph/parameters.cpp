// Graph parameters and the options that set them.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <oreflow/errors.hpp>
#include <oreflow/yaml.hpp>

#include "graph/document.hpp"

namespace oreflow::core {
namespace {

class Substitution {
 public:
  Substitution(const Document& document, const std::vector<const Override*>& overrides, Errors& errors)
      : errors_(errors) {
    values_["line"] = Setting::scalar(document.name, document.where);
    std::set<std::string> overridden;
    for (const Override* given : overrides) values_[*overridden.insert(given->key).first] = given->value;
    // In the order written, so that a default may use the parameters above it.
    for (std::size_t i = 0; i < document.params.keys.size(); ++i) {
      const Setting& name = document.params.keys[i];
      if (overridden.contains(name.text)) continue;
      const Setting* fallback = document.params.items[i].find("default");
      if (fallback == nullptr)
        errors_.emplace_back(name.where, fmt::format("parameter '{}' has no default: give {}", name.text,
                                                     name.text == "input" || name.text == "output"
                                                         ? "--" + name.text
                                                         : "--set " + name.text + "=VALUE"));
      Setting value = fallback != nullptr ? *fallback : Setting{.where = name.where};
      apply(value);
      values_[name.text] = std::move(value);
    }
  }

  void apply(Setting& setting, std::size_t depth = 0) {
    for (Setting& item : setting.items) apply(item, depth + 1);
    if (setting.text.find('$') == std::string::npos) return;
    std::string text;
    for (std::string_view rest = setting.text; !rest.empty();) {
      const Reference reference = reference_at(rest, setting.where);
      const bool whole = reference.length == setting.text.size();
      if (reference.name.empty()) text += rest.front();
      rest.remove_prefix(reference.length);
      if (reference.name.empty()) continue;
      const Setting* value = find(reference.name, setting.where, depth);
      if (whole || value == nullptr) {
        setting = value != nullptr ? *value : Setting{.where = setting.where};
        return;
      }
      text += value->flow_text();
    }
    setting.text = std::move(text);
  }

 private:
  struct Reference {
    std::string name;  // empty for a plain character
    std::size_t length;
  };

  // $name, ${name}, or $$ for a dollar sign.
  static Reference reference_at(std::string_view text, const Location& where) {
    if (text.starts_with("$$")) return {"", 2};
    if (text.starts_with("${")) {
      const std::size_t end = text.find('}');
      if (end == std::string_view::npos)
        throw SettingError(where, "'${' is not closed (write $$ for a dollar sign)");
      return {std::string(text.substr(2, end - 2)), end + 1};
    }
    if (!text.starts_with('$')) return {"", 1};
    std::size_t end = 1;
    while (end < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_'))
      ++end;
    return {std::string(text.substr(1, end - 1)), end};
  }

  const Setting* find(const std::string& name, const Location& where, std::size_t depth) {
    if (const auto found = values_.find(name); found != values_.end()) {
      budget_.spend(found->second, where, depth);
      return &found->second;
    }
    if (errors_.size() >= kMaxErrors) return nullptr;
    std::vector<std::string> names;
    for (const auto& entry : values_) names.push_back(entry.first);
    errors_.emplace_back(where, fmt::format("unknown graph parameter '{}'{}", name, suggestion(name, names)));
    return nullptr;
  }

  std::map<std::string, Setting> values_;
  YamlBudget budget_{"with parameters filled in"};
  Errors& errors_;
};

bool sets_node(const Override& given) { return given.key.find('.') != std::string::npos; }
std::string head_of(const Override& given) { return given.key.substr(0, given.key.find('.')); }
const Setting& section_for(const Override& given, const Document& document) {
  return sets_node(given) ? document.nodes : document.params;
}

SettingError unused(const Override& given, const std::vector<const Document*>& documents) {
  std::vector<std::string> lines;
  std::set<std::string> names;
  for (const Document* document : documents) {
    lines.push_back(document->name);
    for (const Setting& key : section_for(given, *document).keys) names.insert(key.text);
  }
  if (!given.line.empty() && std::ranges::count(lines, given.line) == 0)
    return {given.value.where,
            fmt::format("no line is named '{}'{}", given.line, suggestion(given.line, lines))};
  return {given.value.where,
          fmt::format("the graph has no {} '{}'{}", sets_node(given) ? "node" : "parameter", head_of(given),
                      suggestion(head_of(given), {names.begin(), names.end()}))};
}

}  // namespace

void add_overrides(const Setting& params, const std::string& line, std::vector<Override>& overrides) {
  for (std::size_t i = 0; i < params.keys.size(); ++i)
    overrides.push_back({line, params.keys[i].text, params.items[i]});
}

void set_node_param(const Override& given, Document& document) {
  const std::string name = head_of(given);
  const std::string param = given.key.substr(name.size() + 1);
  Setting node = *document.nodes.find(name);
  node.set(Setting::scalar(param, given.value.where), given.value);
  document.nodes.set(Setting::scalar(name), std::move(node));
  document.fixed.insert(given.key);
}

Override Override::parse(const std::string& text) {
  const auto equals = text.find('=');
  const std::string target = text.substr(0, equals);
  const Location where{"--set " + target};
  if (equals == std::string::npos) throw SettingError(where, "expected KEY=VALUE");
  const auto colon = target.rfind(':');
  Override given{.line = colon == std::string::npos ? "" : target.substr(0, colon),
                 .key = target.substr(colon + 1),
                 .value = Setting::scalar(text.substr(equals + 1), where)};
  if (given.value.text.starts_with('[') || given.value.text.starts_with('{')) {
    Errors errors;
    given.value = parse_yaml(given.value.text, where.file, errors);
    if (!errors.empty()) throw SettingError(errors.front());
  }
  return given;
}

bool Override::applies_to(const Document& document) const {
  return (line.empty() || line == document.name) &&
         section_for(*this, document).find(head_of(*this)) != nullptr;
}

void refuse_unused(const std::vector<Override>& overrides, const std::vector<const Document*>& documents,
                   Errors& errors) {
  for (const Override& given : overrides)
    if (errors.size() < kMaxErrors && std::ranges::none_of(documents, [&](const Document* document) {
          return given.applies_to(*document);
        }))
      errors.push_back(unused(given, documents));
}

void resolve(Document& document, const std::vector<Override>& overrides, Errors& errors) {
  refuse_unused(overrides, {&document}, errors);
  std::vector<const Override*> for_params;
  std::vector<const Override*> for_nodes;
  for (const Override& given : overrides)
    if (given.applies_to(document)) (sets_node(given) ? for_nodes : for_params).push_back(&given);
  Substitution substitution(document, for_params, errors);
  substitution.apply(document.nodes);
  substitution.apply(document.learn);
  for (const Override* given : for_nodes) set_node_param(*given, document);
}

}  // namespace oreflow::core
