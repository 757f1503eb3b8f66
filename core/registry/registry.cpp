#include "registry/registry.hpp"

#include <fmt/format.h>

#include <boost/dll/shared_library.hpp>
#include <oreflow/errors.hpp>
#include <set>

#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;

void check_compatible(const std::string& abi, const std::string& toolchain) {
  if (abi != std::to_string(OREFLOW_ABI_VERSION))
    throw std::runtime_error(fmt::format("it was built for ABI {} and this program has ABI {}: rebuild it",
                                         abi, OREFLOW_ABI_VERSION));
  if (toolchain != OREFLOW_TOOLCHAIN)
    throw std::runtime_error(fmt::format("it was built with {} and this program with {}: rebuild it",
                                         toolchain, OREFLOW_TOOLCHAIN));
}

const Setting& field(const Setting& map, const std::string& key) {
  const Setting* found = map.find(key);
  if (found == nullptr) throw std::runtime_error("its manifest lacks '" + key + "'");
  return *found;
}

}  // namespace

Registry::Registry(const std::vector<fs::path>& folders, const Log& log) {
  std::set<fs::path> seen;
  for (const fs::path& folder : folders) {
    std::error_code error;
    if (!seen.insert(fs::weakly_canonical(folder, error)).second) continue;
    std::set<fs::path> libraries;
    for (const auto& file : fs::directory_iterator(folder, error))
      if (file.path().extension() == ".so") libraries.insert(fs::absolute(file.path()));
    if (error) log(LogLevel::warning, fmt::format("plugin folder {}: {}", folder.string(), error.message()));
    for (const fs::path& library : libraries) {
      try {
        read_manifest(library, log);
      } catch (const std::exception& problem) {
        log(LogLevel::warning, fmt::format("skipped plugin {}: {}", library.string(), problem.what()));
      }
    }
  }
}

Registry::Key Registry::key_of(const std::string& interface, const std::string& name) {
  const bool is_driver = interface == kActuatorInterface;
  if ((is_driver || interface == kNodeInterface) && is_driver != name.starts_with(kActuatorPrefix))
    throw std::runtime_error(
        fmt::format("{}: drivers exported with OREFLOW_ACTUATOR, and no other nodes, are named {}NAME", name,
                    kActuatorPrefix));
  return {is_driver ? kNodeInterface : interface, name};
}

void Registry::read_manifest(const fs::path& library, const Log& log) {
  const fs::path path = fs::path(library).replace_extension(".manifest");
  if (!fs::exists(path)) throw std::runtime_error("it has no manifest: build it with oreflow_add_plugin()");
  std::vector<SettingError> duplicates;
  const Setting manifest = read_yaml_file(path, duplicates);
  check_compatible(field(manifest, "abi").text, field(manifest, "toolchain").text);
  std::map<Key, Entry> offered;
  for (const Setting& item : field(manifest, "exports").items)
    offered[key_of(field(item, "interface").text, field(item, "name").text)] = {field(item, "help").text,
                                                                                library};
  for (const auto& [key, entry] : offered) {
    const auto added = entries_.emplace(key, entry);
    if (!added.second)
      log(LogLevel::warning, fmt::format("skipped {} of plugin {}: {} has that name already", key.second,
                                         library.string(), added.first->second.library.string()));
  }
}

void Registry::add(const OreflowExport& item) {
  entries_[key_of(item.interface, item.name)] = {item.help, {}, item.create};
}

std::vector<std::string> Registry::names(std::string_view interface) const {
  std::vector<std::string> names;
  for (const auto& [key, entry] : entries_)
    if (key.first == interface) names.push_back(key.second);
  return names;
}

std::string Registry::fingerprint() const {
  std::set<fs::path> libraries;
  for (const auto& entry : entries_) libraries.insert(entry.second.library);
  std::string text;
  std::error_code ignored;
  for (const fs::path& library : libraries)
    text += fmt::format("{} {}\n", library.string(),
                        fs::last_write_time(library, ignored).time_since_epoch().count());
  return text;
}

const Registry::Entry& Registry::entry(std::string_view interface, std::string_view name) const {
  return entries_.at(Key(interface, name));
}

void* Registry::create(std::string_view interface, std::string_view name) {
  const auto found = entries_.find(Key(interface, name));
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  try {
    const std::scoped_lock lock(loading_);
    if (entry.create == nullptr) load(entry.library);
    if (entry.create == nullptr)
      throw std::runtime_error(fmt::format("it lacks {}, which its manifest lists", name));
    if (interface == kNodeInterface && name.starts_with(kActuatorPrefix)) {
      if (guarded_type == nullptr) throw std::runtime_error("this program has no guard for its actuator");
      if (!entry.guarded) entry.guarded = guarded_type(*static_cast<detail::ActuatorType*>(entry.create()));
      return &*entry.guarded;
    }
  } catch (...) {
    throw std::runtime_error(
        fmt::format("cannot load plugin {}: {}", entry.library.string(), current_error()));
  }
  return entry.create();
}

void Registry::load(const fs::path& library) {
  // Never unloaded: payloads, exceptions and thread-local data point into the library's code.
  const auto mode = boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local |
                    static_cast<boost::dll::load_mode::type>(RTLD_NODELETE);
  const boost::dll::shared_library opened(library.string(), mode);
  if (!opened.has("oreflow_plugin")) throw std::runtime_error("it is no oreflow plugin");
  const OreflowPlugin& plugin = *opened.get<const OreflowPlugin*()>("oreflow_plugin")();
  const bool same_layout = plugin.abi_version == OREFLOW_ABI_VERSION;
  check_compatible(std::to_string(plugin.abi_version), same_layout ? plugin.toolchain : "");
  for (const OreflowExport& item : std::span(plugin.exports, plugin.export_count)) {
    const auto found = entries_.find(key_of(item.interface, item.name));
    if (found != entries_.end() && found->second.library == library) found->second.create = item.create;
  }
}

}  // namespace oreflow::core
