#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <oreflow/yaml.hpp>
#include <sstream>

#include "yaml_slips.hpp"

namespace oreflow {
namespace {

// Builds from the parser's events, since YAML::Node hides duplicate keys and shares aliases.
class Builder : public YAML::EventHandler {
 public:
  Builder(std::string_view text, std::string file, std::vector<SettingError>& errors)
      : text_(text), file_(std::move(file)), errors_(errors) {}

  Location place(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }
  Location unfinished() const { return open_.empty() ? Location{file_, 1, 1} : open_.back().setting.where; }
  Setting take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, the parser gives empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos)
      throw SettingError(place(mark), "not valid YAML: this stands outside any map or list");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor != YAML::NullAnchor)
      throw SettingError(place(mark), "put quotes around a value that starts with '&'");
    if (!open_.empty() && open_.back().setting.keys.size() > open_.back().setting.items.size() &&
        lacks_colon(mark))
      detail::check_lone_key(open_.back().setting.keys.back());
    open({.where = place(mark)}, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org"))
      throw SettingError(place(mark), "tags are not read: put quotes around a value that starts with '!'");
    open(Setting::scalar(text, place(mark)), anchor);
    detail::check_scalar(open_.back().setting, tag == "!");
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw SettingError(place(mark), "an alias cannot stand inside its own anchor");
    budget_.spend(found->second, place(mark), open_.size());
    add(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Setting::list({}, place(mark)), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Setting::Kind::map, .where = place(mark)}, anchor);
  }
  void OnMapEnd() override {
    open_.back().setting = merged(std::move(open_.back().setting));
    close();
  }

 private:
  struct Open {
    Setting setting;
    YAML::anchor_t anchor;
  };

  // Of the key whose empty value is marked there: at the key itself, or at whatever follows it.
  bool lacks_colon(const YAML::Mark& value) const {
    const Location& key = open_.back().setting.keys.back().where;
    if (key.line != value.line + 1) return false;
    const std::string_view before = text_.substr(0, value.pos);
    const std::size_t last = before.find_last_not_of(" \t");
    return key.column == value.column + 1 || last == std::string_view::npos || before[last] != ':';
  }

  void open(Setting setting, YAML::anchor_t anchor) {
    budget_.spend(setting, setting.where, open_.size());
    open_.push_back({std::move(setting), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) {
      budget_.spend(done.setting, done.setting.where);
      anchors_[done.anchor] = done.setting;
    }
    add(std::move(done.setting));
  }

  void add(Setting setting) {
    if (open_.empty()) {
      if (setting.kind == Setting::Kind::null) return;
      if (root_.kind != Setting::Kind::null)
        throw SettingError(
            setting.where,
            "a file holds one document: remove the '---' above, or indent this line as the first");
      root_ = std::move(setting);
      return;
    }
    Setting& parent = open_.back().setting;
    const bool is_key = parent.kind == Setting::Kind::map && parent.keys.size() == parent.items.size();
    if (is_key && setting.kind != Setting::Kind::scalar)
      throw SettingError(setting.where, "a key must be a plain name");
    // The parser marks an empty value at whatever follows it.
    if (!is_key && setting.kind == Setting::Kind::null && !parent.keys.empty())
      setting.where = parent.keys.back().where;
    (is_key ? parent.keys : parent.items).push_back(std::move(setting));
  }

  Setting merged(Setting written) {
    Setting map{.kind = Setting::Kind::map, .where = written.where};
    std::map<std::string, int> lines;
    const auto take_entry = [&](Setting& from, std::size_t i) {
      if (!lines.emplace(from.keys[i].text, from.keys[i].where.line).second) return false;
      map.keys.push_back(std::move(from.keys[i]));
      map.items.push_back(std::move(from.items[i]));
      return true;
    };
    std::vector<Setting> bases;
    for (std::size_t i = 0; i < written.keys.size(); ++i) {
      const Setting& key = written.keys[i];
      if (key.text == "<<") {
        const Setting& value = written.items[i];
        if (value.kind == Setting::Kind::list)
          bases.insert(bases.end(), value.items.begin(), value.items.end());
        else
          bases.push_back(value);
      } else if (!take_entry(written, i)) {
        errors_.emplace_back(
            key.where, fmt::format("duplicate key '{}' (first on line {}: rename or remove one)", key.text,
                                   lines[key.text]));
      }
    }
    for (Setting& base : bases) {
      if (base.kind != Setting::Kind::map) throw SettingError(base.where, "'<<' merges maps only");
      for (std::size_t i = 0; i < base.keys.size(); ++i) take_entry(base, i);
    }
    return map;
  }

  std::string_view text_;
  std::string file_;
  std::vector<SettingError>& errors_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Setting> anchors_;
  Setting root_;
  int document_start_ = -1;
  YamlBudget budget_{"with aliases expanded"};
};

// The parser keeps every token of a { } or [ ] until it closes, so these are counted beforehand.
void refuse_too_many_marks(const std::string& text, const std::string& file) {
  constexpr std::string_view kMarks = "{}[],:?&*!'\"";
  const std::size_t marks =
      std::ranges::count_if(text, [&](char letter) { return kMarks.find(letter) != std::string_view::npos; });
  if (marks > 2 * kMaxYamlValues)
    throw SettingError({file}, fmt::format("past the limit of {} punctuation marks", 2 * kMaxYamlValues));
}

}  // namespace

void YamlBudget::spend(const Setting& setting, const Location& where, std::size_t depth) {
  bytes_ += setting.text.size();
  if (++values_ > files_ * kMaxYamlValues || bytes_ > files_ * kMaxYamlBytes)
    throw SettingError(where, fmt::format("past the limit of {} values and {} bytes, {}",
                                          files_ * kMaxYamlValues, files_ * kMaxYamlBytes, counted_));
  if (depth > kMaxYamlDepth)
    throw SettingError(where, fmt::format("past the limit of {} levels of nesting", kMaxYamlDepth));
  for (const Setting& key : setting.keys) spend(key, where, depth + 1);
  for (const Setting& item : setting.items) spend(item, where, depth + 1);
}

Setting parse_yaml(const std::string& text, const std::string& file, std::vector<SettingError>& errors) {
  if (text.size() > kMaxYamlBytes)
    throw SettingError({file}, fmt::format("past the limit of {} bytes", kMaxYamlBytes));
  const std::string tidy = detail::tidy_yaml(text, file);
  refuse_too_many_marks(tidy, file);
  Builder builder(tidy, file, errors);
  try {
    // Without the end mark, the parser lets a quote that is never closed swallow the rest of the file.
    std::istringstream stream(tidy + (tidy.ends_with('\n') ? "...\n" : "\n...\n"));
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw detail::explain(error, tidy, file, builder.unfinished());
  }
  return builder.take();
}

}  // namespace oreflow
