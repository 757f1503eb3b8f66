#include "web/page_files.hpp"

#include "learning/files.hpp"

// Names and texts in turn, each ended by a zero, and then one more zero.
extern "C" const char oreflow_embedded_page[];

namespace oreflow::web {
namespace {

std::map<std::string, Response> read_embedded() {
  const std::map<std::string, std::string> types{{"html", "text/html; charset=utf-8"},
                                                 {"css", "text/css; charset=utf-8"},
                                                 {"js", "text/javascript; charset=utf-8"},
                                                 {"svg", "image/svg+xml"}};
  std::map<std::string, Response> files;
  for (const char* next = oreflow_embedded_page; *next != 0;) {
    const std::string name = next;
    const std::string text = next + name.size() + 1;
    next += name.size() + text.size() + 2;
    files[name] = {200,
                   types.at(name.substr(name.rfind('.') + 1)),
                   text,
                   {{"Cache-Control", "no-cache"}, {"ETag", '"' + core::digest(text) + '"'}}};
  }
  return files;
}

}  // namespace

std::optional<Response> page_file(const Request& request) {
  static const std::map<std::string, Response> kFiles = read_embedded();
  std::string name;
  for (const std::string& segment : request.path) name.append(name.empty() ? "" : "/").append(segment);
  const auto found = kFiles.find(name.empty() ? "index.html" : name);
  if (found == kFiles.end() || (request.method != "GET" && request.method != "HEAD")) return std::nullopt;
  const Response& file = found->second;
  if (request.header("if-none-match") == file.headers.at("ETag")) return Response{304, "", "", file.headers};
  return file;
}

}  // namespace oreflow::web
