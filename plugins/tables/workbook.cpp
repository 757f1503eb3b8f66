#include "workbook.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "text.hpp"
#include "xml.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kMaxSharedStringsMib = 128;
constexpr std::size_t kMaxIndexMib = 32;

// For the members that stay in memory.
void read_whole(Archive& archive, const std::string& member, std::size_t most_mib, XmlReader::Visit on_start,
                XmlReader::Visit on_end = nullptr) {
  if (archive.size_of(member) > most_mib << 20)
    throw std::runtime_error(
        fmt::format("a workbook's {} may unpack to {} MiB at most: save the sheet as CSV", member, most_mib));
  XmlReader(archive, member, std::move(on_start), std::move(on_end)).read_all();
}

Texts read_strings(Archive& archive, const std::string& member) {
  Texts strings;
  std::string text;
  bool is_phonetic = false;
  read_whole(
      archive, member, kMaxSharedStringsMib,
      [&](const Element& element) {
        if (element.is("si")) text.clear();
        if (element.is("si") || element.is("rPh")) is_phonetic = element.is("rPh");
      },
      [&](const Element& element) {
        if (element.is("t") && !is_phonetic) text += element.text;
        if (element.is("si")) strings.add(text);
      });
  return strings;
}

std::vector<CellFormat> read_styles(Archive& archive, const std::string& member) {
  std::map<std::size_t, CellFormat> custom;
  std::vector<CellFormat> styles;
  read_whole(archive, member, kMaxIndexMib, [&](const Element& element) {
    const std::size_t id = whole_number(element["numFmtId"]);
    if (element.is("numFmt")) custom.emplace(id, custom_format(element["formatCode"]));
    if (element.is("cellXfs")) styles.clear();  // those before it are named styles
    if (element.is("xf")) styles.push_back(custom.contains(id) ? custom[id] : builtin_format(id));
  });
  return styles;
}

}  // namespace

Workbook::Workbook(const std::string& path) : archive(path) {
  if (archive.size_of("xl/workbook.xml") == 0)
    throw std::runtime_error(
        fmt::format("it is {}: save it as .xlsx or CSV", archive.size_of("content.xml") > 0
                                                             ? "an .ods file, which is not read"
                                                             : "a zip file but no .xlsx workbook"));

  std::map<std::string, std::string> members;  // by id
  std::string strings_member;
  std::string styles_member;
  read_whole(archive, "xl/_rels/workbook.xml.rels", kMaxIndexMib, [&](const Element& link) {
    const std::string member =
        (std::filesystem::path("/xl") / link["Target"]).lexically_normal().relative_path();
    if (link["Type"].ends_with("/worksheet")) members.emplace(link["Id"], plain(member));
    if (link["Type"].ends_with("/sharedStrings")) strings_member = member;
    if (link["Type"].ends_with("/styles")) styles_member = member;
  });

  std::vector<Sheet> hidden;
  std::set<std::string> listed;
  read_whole(archive, "xl/workbook.xml", kMaxIndexMib, [&](const Element& element) {
    if (element.is("workbookPr")) counts_from_1904 = is_one_of(element["date1904"], " 1 true ");
    if (!element.is("sheet")) return;
    const std::string& member = members[std::string(element["id"])];
    if (archive.size_of(member) > 0 && listed.insert(member).second)
      (is_one_of(element["state"], " hidden veryHidden ") ? hidden : sheets)
          .push_back({std::string(element["name"]), member});
  });
  sheets.insert(sheets.end(), hidden.begin(), hidden.end());
  strings = read_strings(archive, strings_member);
  styles = read_styles(archive, styles_member);
}

}  // namespace oreflow::tables
