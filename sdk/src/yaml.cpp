#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <oreflow/yaml.hpp>
#include <sstream>

namespace oreflow {
namespace {

// Builds from the parser's events, since YAML::Node hides duplicate keys and shares aliases.
class Builder : public YAML::EventHandler {
 public:
  Builder(std::string file, std::vector<SettingError>& errors) : file_(std::move(file)), errors_(errors) {}

  Location place(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }
  Setting take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open({.where = place(mark)}, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    open(Setting::scalar(text, place(mark)), anchor);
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

  void open(Setting setting, YAML::anchor_t anchor) {
    budget_.spend(setting, setting.where, open_.size());
    open_.push_back({std::move(setting), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = done.setting;
    add(std::move(done.setting));
  }

  void add(Setting setting) {
    if (open_.empty()) {
      if (setting.kind == Setting::Kind::null) return;
      if (root_.kind != Setting::Kind::null)
        throw SettingError(setting.where, "a file holds one document: remove the '---'");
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

  std::string file_;
  std::vector<SettingError>& errors_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Setting> anchors_;
  Setting root_;
  YamlBudget budget_{"with aliases expanded"};
};

// Slips that cannot be seen, or that the parser's message does not point to.
std::string likely_cause(const std::string& text, const YAML::Mark& mark) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (has("```")) return " (remove the ``` lines)";
  if (has("\u00A0")) return " (it holds non-breaking spaces, as text pasted from a page does: retype them)";
  if (has("\n\t")) return " (indent with spaces, not tabs)";
  if (has("\r") && !has("\n")) return " (its lines end in a bare carriage return: save it with LF or CRLF)";
  if (static_cast<std::size_t>(mark.pos) < text.size() && text[mark.pos] == '?')
    return " (inside { } or [ ], put quotes around a value with a '?')";
  if (has("${")) return " (inside { }, put quotes around ${name})";
  return "";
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
  Builder builder(file, errors);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw SettingError(builder.place(error.mark),
                       "not valid YAML: " + error.msg + likely_cause(text, error.mark));
  }
  return builder.take();
}

}  // namespace oreflow
