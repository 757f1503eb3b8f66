// A graph file as text: includes merged, options applied and parameters filled in. No node is known yet.
#pragma once

#include <filesystem>
#include <oreflow/setting.hpp>
#include <set>

namespace oreflow::core {

inline constexpr std::size_t kMaxIncludes = 256;
inline constexpr std::size_t kMaxNodes = 10'000;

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

void make_names_unique(std::vector<Document>& documents);
void refuse_unused(const std::vector<Override>& overrides, const std::vector<Document>& documents,
                   Errors& errors);
// Does both of those, applies the overrides and replaces each $parameter.
void resolve(std::vector<Document>& documents, const std::vector<Override>& overrides, Errors& errors);

}  // namespace oreflow::core
