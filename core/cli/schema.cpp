// A JSON Schema of graph files, from the declarations of the installed nodes.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

using Json = nlohmann::json;

Json value_schema(std::string_view type, const ParamInfo& info) {
  if (constexpr std::string_view kList = "list of "; type.starts_with(kList)) {
    const Json item = value_schema(type.substr(kList.size()), info);
    return {{"anyOf", {{{"type", "array"}, {"items", item}}, item}}};
  }
  Json plain;
  if (type == "text") plain["type"] = {"string", "number", "boolean"};
  if (type == "true or false") plain["type"] = "boolean";
  if (type == "map") plain["type"] = "object";
  if (type.ends_with("number")) plain["type"] = type == "number" ? "number" : "integer";
  if (type.ends_with("number") && info.range)
    plain.update({{"minimum", info.range->min}, {"maximum", info.range->max}});
  if (!info.choices.empty()) plain = {{"enum", info.choices}};
  return {{"anyOf", {plain, {{"$ref", "#/definitions/deferred"}}}}};
}

// No parameter is required, since an included file may give it.
Json node_schema(const std::string& name, const NodeType& type) {
  Json properties{{"type", true}, {"in", true}, {"feedback", true}, {"prefix", true}};
  const std::unique_ptr<Node> node = type.create();
  for (const ParamBase* param : node->declared_params()) {
    const ParamInfo& info = param->info();
    Json& property = properties[info.name] = value_schema(info.type, info);
    property["description"] =
        info.help + (info.required               ? " (required)"
                     : info.default_text.empty() ? ""
                                                 : " (default " + info.default_text + ")");
  }
  return {{"if", {{"required", {"type"}}, {"properties", {{"type", {{"const", name}}}}}}},
          {"then", {{"properties", properties}, {"additionalProperties", false}}}};
}

constexpr const char* kFrame = R"({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "oreflow graph",
  "type": "object",
  "required": ["oreflow"],
  "additionalProperties": false,
  "properties": {
    "oreflow": {"const": 1, "description": "the format's version"},
    "name": {"type": "string", "description": "of the line; by default the file's"},
    "help": {"type": "string"},
    "include": {"$ref": "#/definitions/names", "description": "files, relative to this one, or shipped graphs"},
    "params": {"type": ["object", "null"], "description": "name: VALUE, or name: {default, help}"},
    "learn": {"type": ["object", "null"], "description": "how the graph is trained"},
    "nodes": {"type": ["object", "null"], "additionalProperties": {"anyOf": [{"type": "null"}, {"$ref": "#/definitions/node"}]}}
  },
  "definitions": {
    "names": {"type": ["string", "array", "null"], "items": {"type": "string"}},
    "deferred": {"type": ["string", "null"], "pattern": "\\$", "description": "a graph parameter, or null for the default"},
    "node": {
      "type": "object",
      "properties": {
        "type": {"anyOf": [{"type": "string", "pattern": "\\$"}]},
        "in": {"$ref": "#/definitions/names", "description": "nodes, or node.output"},
        "feedback": {"$ref": "#/definitions/names", "description": "an output of the sample before"},
        "prefix": {"type": "string", "description": "for the node's columns"}
      }
    }
  }
})";

ExitStatus schema_command(const Arguments& /*arguments*/, Console& console) {
  Installation installation(console);
  core::Registry& registry = installation.registry;
  Json schema = Json::parse(kFrame);
  Json& node = schema["definitions"]["node"];
  for (const std::string& name : registry.names(kNodeInterface)) {
    try {
      node["allOf"].push_back(node_schema(name, *registry.node_type(name)));
      node["properties"]["type"]["anyOf"].push_back(
          {{"const", name}, {"description", registry.entry(kNodeInterface, name).help}});
    } catch (const std::runtime_error& error) {
      console.log()(LogLevel::warning, error.what());
    }
  }
  fmt::print("{}\n", schema.dump(1, ' ', false, Json::error_handler_t::replace));
  return kDone;
}

const Registered kSchema({.name = "schema",
                          .help = "print a JSON Schema that gives editors completion for graphs",
                          .group = Group::writing,
                          .run = schema_command});

}  // namespace
}  // namespace oreflow::cli
