// liborcus 0.17's own xlsx filter finds no cells in workbooks written by openpyxl, so this uses its XML
// parser.
#include "workbook.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <orcus/sax_parser.hpp>

#include "archive.hpp"
#include "cell_format.hpp"
#include "text.hpp"

namespace oreflow::tables {
namespace {

// An XML element, as its start and its end are reported.
class Element : public orcus::sax_handler {
 public:
  using Visit = std::function<void(const Element&)>;

  static void walk(
      std::string_view xml, const Visit& on_start, const Visit& on_end = [](const Element&) {}) {
    if (xml.empty()) return;
    Element element(on_start, on_end);
    try {
      orcus::sax_parser<Element>(xml.data(), xml.size(), element).parse();
    } catch (const orcus::general_error& error) {
      throw std::runtime_error(std::string("the workbook is damaged: ") + error.what());
    }
  }

  bool is(std::string_view name) const { return name_ == name; }
  // At its start.
  std::string operator[](std::string_view attribute) const {
    for (const auto& [name, value] : attributes_)
      if (name == attribute) return value;
    return "";
  }
  long number(std::string_view attribute) const { return std::atol((*this)[attribute].c_str()); }
  // At its end.
  const std::string& text() const { return text_; }

  void attribute(const orcus::sax::parser_attribute& found) {
    attributes_.emplace_back(found.name, found.value);
  }
  void characters(std::string_view letters, bool /*transient*/) { text_ += letters; }
  void start_element(const orcus::sax::parser_element& found) {
    name_ = found.name;
    on_start_(*this);
    attributes_.clear();
    text_.clear();
  }
  void end_element(const orcus::sax::parser_element& found) {
    name_ = found.name;
    on_end_(*this);
  }

 private:
  Element(const Visit& on_start, const Visit& on_end) : on_start_(on_start), on_end_(on_end) {}

  const Visit& on_start_;
  const Visit& on_end_;
  std::string_view name_;
  std::vector<std::pair<std::string_view, std::string>> attributes_;
  std::string text_;
};

// What all sheets refer to.
struct Book {
  std::vector<std::string> strings;
  std::vector<CellFormat> styles;
  bool counts_from_1904 = false;
  std::size_t cells = 0;
  std::size_t letters = 0;
};

std::vector<std::string> read_strings(std::string_view xml) {
  std::vector<std::string> strings;
  bool is_phonetic = false;
  Element::walk(
      xml,
      [&](const Element& element) {
        if (element.is("si")) strings.emplace_back();
        if (element.is("si") || element.is("rPh")) is_phonetic = element.is("rPh");
      },
      [&](const Element& element) {
        if (element.is("t") && !is_phonetic && !strings.empty()) strings.back() += element.text();
      });
  return strings;
}

std::vector<CellFormat> read_styles(std::string_view xml) {
  std::map<long, CellFormat> custom;
  std::vector<CellFormat> styles;
  Element::walk(xml, [&](const Element& element) {
    const long id = element.number("numFmtId");
    if (element.is("numFmt")) custom[id] = custom_format(element["formatCode"]);
    if (element.is("cellXfs")) styles.clear();  // those before it are named styles
    if (element.is("xf")) styles.push_back(custom.contains(id) ? custom[id] : builtin_format(id));
  });
  return styles;
}

class SheetReader {
 public:
  explicit SheetReader(Book& book) : book_(book) {}

  Grid read(std::string_view xml) {
    Element::walk(
        xml, [this](const Element& element) { start(element); },
        [this](const Element& element) { end(element); });
    return std::move(grid_);
  }

 private:
  void start(const Element& element) {
    if (element.is("row")) {
      line_ = element["r"].empty() ? line_ + 1 : element.number("r");
      column_ = width_ = 0;
    } else if (element.is("c")) {
      std::size_t named = 0;
      for (const char letter : element["r"].substr(0, 4))
        if (letter >= 'A' && letter <= 'Z') named = named * 26 + (letter - 'A' + 1);
      column_ = std::max(column_ + 1, named);
      type_ = element["t"];
      style_ = element.number("s");
      stored_.clear();
      has_formula_ = false;
    }
  }

  void end(const Element& element) {
    if (element.is("v") || element.is("t")) stored_ += element.text();
    if (element.is("f")) has_formula_ = true;
    if (element.is("c")) add_cell();
    if (element.is("row")) grid_.end_row(line_);
  }

  bool is_number() const { return type_.empty() || type_ == "n"; }

  std::string cell_text() const {
    if (stored_.empty()) return has_formula_ && is_number() ? "(a formula that was never calculated)" : "";
    if (is_number())
      return spelt(stored_, style_ < book_.styles.size() ? book_.styles[style_] : CellFormat::number,
                   book_.counts_from_1904);
    if (type_ == "b") return stored_ == "0" ? "FALSE" : "TRUE";
    if (type_ != "s") return stored_;
    const std::size_t position = std::atol(stored_.c_str());
    if (position >= book_.strings.size())
      throw LineError(line_, "the workbook is damaged: a text is missing");
    return book_.strings[position];
  }

  void add_cell() {
    const std::string text(trimmed(cell_text()));
    if (text.empty() || column_ <= width_) return;
    book_.cells += column_ - width_;
    book_.letters += text.size();
    if (column_ > kMaxColumns || book_.cells > kMaxWorkbookCells || book_.letters > kMaxWorkbookLetters)
      throw LineError(line_,
                      "a workbook may have 16,384 columns, 20 million cells and 256 MiB of text at most");
    while (++width_ < column_) grid_.add_cell("");
    grid_.add_cell(text, is_number());
  }

  static constexpr std::size_t kMaxWorkbookCells = 20'000'000;
  static constexpr std::size_t kMaxWorkbookLetters = 256 << 20;

  Book& book_;
  Grid grid_;
  std::size_t line_ = 0;
  std::size_t column_ = 0;  // from 1
  std::size_t width_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  std::string stored_;
  bool has_formula_ = false;
};

}  // namespace

std::vector<Sheet> read_workbook(const std::string& path) {
  Archive archive(path);
  const std::string workbook = archive.read("xl/workbook.xml");
  if (workbook.empty())
    throw std::runtime_error("it is a zip file but no .xlsx workbook: save it as .xlsx or CSV");

  Book book;
  std::map<std::string, std::string> members;
  Element::walk(archive.read("xl/_rels/workbook.xml.rels"), [&](const Element& link) {
    const std::string member =
        (std::filesystem::path("/xl") / link["Target"]).lexically_normal().relative_path();
    if (link["Type"].ends_with("/worksheet")) members[link["Id"]] = member;
    if (link["Type"].ends_with("/sharedStrings")) book.strings = read_strings(archive.read(member));
    if (link["Type"].ends_with("/styles")) book.styles = read_styles(archive.read(member));
  });

  std::vector<Sheet> sheets;
  Element::walk(workbook, [&](const Element& element) {
    if (element.is("workbookPr")) book.counts_from_1904 = is_one_of(element["date1904"], " 1 true ");
    if (const auto member = members.extract(element.is("sheet") ? element["id"] : ""))
      sheets.push_back({element["name"], SheetReader(book).read(archive.read(member.mapped())),
                        is_one_of(element["state"], " hidden veryHidden ")});
  });
  std::stable_partition(sheets.begin(), sheets.end(), [](const Sheet& sheet) { return !sheet.hidden; });
  return sheets;
}

}  // namespace oreflow::tables
