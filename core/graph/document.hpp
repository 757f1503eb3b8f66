// A graph file as text: includes merged, options applied and parameters filled in. No node is known yet.
#pragma once

#include <filesystem>
#include <oreflow/setting.hpp>
#include <set>

namespace oreflow::core {

inline constexpr std::size_t kMaxIncludes = 256;
inline constexpr std::size_t kMaxNodes = 10'000;
// Past these, a graph's further faults are not looked for: each suggestion compares every name.
inline constexpr std::size_t kMaxErrors = 100;

using Errors = std::vector<SettingError>;
using Folders = std::vector<std::filesystem::path>;

// Runs a step whose fault should not hide those of the next.
template <class Step>
void collecting(Errors& errors, const Step& step) {
  try {
    step();
  } catch (const SettingError& error) {
    errors.push_back(error);
  }
}

struct Document {
  std::string name;
  Location where;
  Setting params;               // name: {default, help}
  Setting nodes;                // name: {type, in, parameters ...}
  Setting learn;                // how the graph is trained
  std::set<std::string> fixed;  // each node.parameter that was set from outside the file
};

// One --set, --input or --output.
struct Override {
  std::string line;  // empty for every line that has the key
  std::string key;   // a graph parameter, or node.parameter
  Setting value;

  // From "[LINE:]KEY=VALUE". Throws SettingError.
  static Override parse(const std::string& text);
  bool applies_to(const Document& document) const;
};

// One for each entry of a map such as a plant file's `params:`.
void add_overrides(const Setting& params, const std::string& line, std::vector<Override>& overrides);
// For a key of the form node.parameter, whose node the document has.
void set_node_param(const Override& given, Document& document);
// The one or many values under a key, such as the edges of a node's "in".
std::vector<Setting> values_under(const Setting& entry, const char* key);
void refuse_other_keys(const Setting& map, const std::vector<std::string>& known, Errors& errors);
// Throws unless the file says `oreflow: 1`.
void require_format(const Setting& root, const Location& top);

std::vector<std::string> shipped_graphs(const Folders& shipped);

// `graph` is a path, or the name of a file in one of the `shipped` folders.
Document load_document(const std::string& graph, const Folders& shipped, Errors& errors);
// The same for a file that has been read already.
Document document_from(const Setting& root, const std::filesystem::path& path, const Folders& shipped,
                       Errors& errors);

// An error for each override that fits none of the documents.
void refuse_unused(const std::vector<Override>& overrides, const std::vector<const Document*>& documents,
                   Errors& errors);
// Applies the overrides, refusing those that do not fit, and replaces each $parameter. Throws SettingError
// past a limit.
void resolve(Document& document, const std::vector<Override>& overrides, Errors& errors);

}  // namespace oreflow::core
