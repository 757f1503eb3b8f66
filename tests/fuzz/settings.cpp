// YAML, and what is read from it.
#include <algorithm>
#include <cmath>
#include <oreflow/yaml.hpp>

#include "harness.hpp"
#include "modbuslink/tag.hpp"
#include "service/plant_file.hpp"

namespace oreflow::fuzz {
namespace {

// Gives the number of values.
std::size_t check_shape(const Setting& setting, std::size_t levels_left) {
  using Kind = Setting::Kind;
  require(setting.keys.size() == (setting.kind == Kind::map ? setting.items.size() : 0),
          "a map has a key for each value, and nothing else has keys");
  require(levels_left > 0 || setting.items.empty(), "nesting is within its limit");
  std::size_t values = 1;
  for (const Setting& item : setting.items) values += check_shape(item, levels_left - 1);
  return values;
}

bool same(const Setting& a, const Setting& b) {
  return a.kind == b.kind && a.text == b.text && std::ranges::equal(a.keys, b.keys, same) &&
         std::ranges::equal(a.items, b.items, same);
}

bool includes_from_elsewhere(std::string_view yaml) {
  core::Errors errors;
  Setting root;
  accepts([&] { root = parse_yaml(std::string(yaml), "graph", errors); });
  const Setting* includes = root.find("include");
  return includes != nullptr && includes->flow_text().find('/') != std::string::npos;
}

OREFLOW_FUZZ_TARGET(yaml) {
  core::Errors errors;
  Setting root;
  if (!accepts([&] { root = parse_yaml(std::string(input), "file", errors); })) return false;
  require(check_shape(root, kMaxYamlDepth) <= kMaxYamlValues, "the values are within their limit");
  return errors.empty();
}

// A graph, perhaps "#other" and the file `other`, and perhaps "#set" and an option on each line.
OREFLOW_FUZZ_TARGET(graph) {
  std::string_view other = take_until(input, "#set\n");
  const std::string_view main = take_until(other, "#other\n");
  if (includes_from_elsewhere(main) || includes_from_elsewhere(other)) return false;
  write_scratch("other", other);
  core::Errors errors;
  core::Document document;
  const bool loaded = accepts([&] {
    std::vector<core::Override> overrides;
    while (!input.empty()) overrides.push_back(core::Override::parse(std::string(take_until(input, "\n"))));
    document = core::load_document(write_scratch("graph", main), {}, errors);
    core::resolve(document, overrides, errors);
  });
  if (!loaded) return false;
  check_shape(document.nodes, 4 * kMaxYamlDepth);
  check_shape(document.learn, 4 * kMaxYamlDepth);
  return errors.empty();
}

OREFLOW_FUZZ_TARGET(plant_file) {
  core::Errors errors;
  std::vector<core::Draft> drafts;
  const bool read = accepts([&] {
    const Setting root = parse_yaml(std::string(input), "plant", errors);
    drafts = core::read_plant_file(root, scratch_folder() / "plant", errors);
  });
  if (!read) return false;
  std::size_t values = 0;
  for (const core::Draft& draft : drafts) {
    require(!draft.errors.empty() || !draft.spec.graph.empty(), "a line has a graph or an error");
    for (const core::Override& given : draft.spec.overrides)
      values += check_shape(given.value, kMaxYamlDepth);
    errors.insert(errors.end(), draft.errors.begin(), draft.errors.end());
  }
  require(values <= (core::kMaxFullGraphs + 1) * kMaxYamlValues,
          "the values of all lines together are within a limit");
  return errors.empty();
}

OREFLOW_FUZZ_TARGET(site_file) {
  const std::string path = write_scratch("site", input);
  core::SiteFile site;
  if (!accepts([&] { site = core::SiteFile::read(path); })) return false;
  if (!accepts([&] { site.write(path); })) return false;
  const core::SiteFile again = core::SiteFile::read(path);
  require(again.model == site.model && (site.params.keys.empty() || same(again.params, site.params)),
          "saved settings are read back unchanged");
  return true;
}

OREFLOW_FUZZ_TARGET(modbus_tag) {
  modbuslink::Tag tag;
  if (!accepts([&] { tag = modbuslink::read_tag(Setting::scalar(std::string(input)), false); })) return false;
  require(tag.address >= 0 && tag.address <= 65536 - tag.width(), "the registers exist");
  const modbuslink::Words words(tag.width(), 1);
  if (const auto value = tag.decode(words.data())) {
    require(std::isfinite(*value), "a reading is a finite number or nothing");
    tag.encode(*value);
  }
  return true;
}

}  // namespace
}  // namespace oreflow::fuzz
