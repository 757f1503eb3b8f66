#include "service/site_file.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/null.h>

#include <algorithm>

#include "learning/files.hpp"
#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

void emit(const Setting& setting, YAML::Emitter& out) {
  using Kind = Setting::Kind;
  if (setting.kind == Kind::null) out << YAML::Null;
  if (setting.kind == Kind::scalar) {
    // Unescaped, the reader would take some of these letters for slips.
    if (std::ranges::any_of(setting.text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }))
      out << YAML::DoubleQuoted << YAML::EscapeNonAscii;
    out << setting.text;
  }
  if (setting.kind == Kind::list) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Setting& item : setting.items) emit(item, out);
    out << YAML::EndSeq;
  }
  if (setting.kind == Kind::map) {
    out << YAML::BeginMap;
    for (std::size_t i = 0; i < setting.keys.size(); ++i) emit(setting.items[i], out << setting.keys[i].text);
    out << YAML::EndMap;
  }
}

// The same wherever the folder is moved to, and empty where there is none.
std::string digest_of_model(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::filesystem::is_directory(folder, absent) ? content_digest(folder / "") : "";
}

}  // namespace

SiteFile SiteFile::read(const std::filesystem::path& path) {
  SiteFile site;
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return site;
  Errors errors;
  const Setting root = read_yaml_file(path, errors);
  refuse_other_keys(root, {"oreflow", "params", "model", "replaces"}, errors);
  if (!errors.empty()) throw SettingError(errors.front());
  require_format(root, {path.string(), 1, 1});
  if (const Setting* params = root.find("params"); params != nullptr && params->kind != Setting::Kind::null)
    oreflow::read(*params, site.params);
  if (const Setting* model = root.find("model")) oreflow::read(*model, site.model);
  if (const Setting* replaces = root.find("replaces")) oreflow::read(*replaces, site.replaces);
  return site;
}

void SiteFile::write(const std::filesystem::path& path) const {
  Setting root;
  root.set(Setting::scalar("oreflow"), Setting::scalar("1"));
  if (!params.keys.empty()) root.set(Setting::scalar("params"), params);
  if (!model.empty()) root.set(Setting::scalar("model"), Setting::scalar(model));
  if (!replaces.empty()) root.set(Setting::scalar("replaces"), Setting::scalar(replaces));
  YAML::Emitter out;
  emit(root, out);
  // What could not be read again would keep the line from starting.
  Errors none;
  parse_yaml(out.c_str(), path, none);
  replace_file(
      path,
      std::string("# Saved from the control room. It overrides the graph, the plant file and options.\n") +
          out.c_str() + "\n");
}

void SiteFile::merge(const Setting& settings) {
  Setting all = std::exchange(params, {});
  for (std::size_t i = 0; i < settings.keys.size(); ++i) all.set(settings.keys[i], settings.items[i]);
  for (std::size_t i = 0; i < all.keys.size(); ++i)
    if (all.items[i].kind != Setting::Kind::null) params.set(all.keys[i], all.items[i]);
}

void SiteFile::promote(const std::string& promoted, const std::string& given) {
  model = std::filesystem::absolute(promoted);
  replaces = digest_of_model(given);
}

bool SiteFile::model_holds_over(const std::string& given) const {
  if (model.empty()) return false;
  const std::string now = digest_of_model(given);
  return replaces.empty() || now.empty() || now == replaces;
}

}  // namespace oreflow::core
