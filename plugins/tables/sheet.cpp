#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <charconv>

#include "text.hpp"
#include "workbook.hpp"
#include "xml.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kBatchCells = 16384;
constexpr std::size_t kMaxLetters = 128 << 20;

// A workbook spells a carriage return _x000D_ (ECMA-376, part 1, 22.9.2.19).
void unescape(std::string& text) {
  constexpr std::size_t kEscape = 7;
  if (text.find("_x") == std::string::npos) return;
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    std::uint16_t code = 0;
    const bool is_escape = rest.size() >= kEscape && rest.starts_with("_x") && rest[kEscape - 1] == '_' &&
                           std::from_chars(&rest[2], &rest[kEscape - 1], code, 16).ptr == &rest[kEscape - 1];
    if (is_escape)
      result += boost::locale::conv::utf_to_utf<char>(std::u16string(1, code));
    else
      result += rest[0];
    rest.remove_prefix(is_escape ? kEscape : 1);
  }
  text = std::move(result);
}

// The sheet's declared dimension is not believed: Excel counts cells that are only formatted.
class SheetRows : public RowSource {
 public:
  SheetRows(Workbook& book, const std::string& member)
      : book_(book),
        xml_(
            book.archive, member, [this](const Element& element) { start(element); },
            [this](const Element& element) { end(element); }) {
    bytes = xml_.bytes_left();
  }

  void read(Grid& batch) override {
    batch_ = &batch;
    while (xml_.bytes_left() > 0 && (batch.rows.size() <= kRowsSurveyed || batch.cells.size() < kBatchCells))
      xml_.read_piece();
    bytes_read = bytes - xml_.bytes_left();
  }

 private:
  void start(const Element& element) {
    if (element.is("c")) {
      std::size_t named = 0;
      for (const char letter : element["r"].substr(0, 4))
        if (letter >= 'A' && letter <= 'Z') named = named * 26 + (letter - 'A' + 1);
      column_ = std::max(column_ + 1, named);
      type_ = element["t"];
      style_ = whole_number(element["s"]);
      stored_.clear();
      has_formula_ = is_phonetic_ = false;
    } else if (element.is("row")) {
      line_ = element["r"].empty() ? line_ + 1 : whole_number(element["r"]);
      column_ = 0;
    } else if (element.is("rPh")) {
      is_phonetic_ = true;
    }
  }

  void end(const Element& element) {
    if (element.is("v") || (element.is("t") && !is_phonetic_)) stored_ += element.text;
    if (element.is("f")) has_formula_ = true;
    if (element.is("c")) add_cell();
    if (!element.is("row")) return;
    batch_->add_row(row_,
                    {0, static_cast<std::uint32_t>(row_.cells.size()), static_cast<std::uint32_t>(line_)});
    row_.clear();
  }

  bool is_number() const { return type_.empty() || type_ == std::string_view("n"); }

  // Turns what is stored into what Excel shows.
  void spell_out() {
    if (stored_.empty()) {
      if (has_formula_ && is_number()) stored_ = "(a formula that was never calculated)";
    } else if (is_number()) {
      if (style_ < book_.styles.size() && book_.styles[style_] != CellFormat::number)
        stored_ = spelt(stored_, book_.styles[style_], book_.counts_from_1904);
    } else if (type_ == "b") {
      stored_ = stored_ == "0" ? "FALSE" : "TRUE";
    } else {
      if (type_ == "s") stored_ = shared_string(whole_number(trimmed(stored_)));
      unescape(stored_);
    }
  }

  // Any number of cells may refer to one long text.
  std::string_view shared_string(std::size_t position) {
    if (position >= book_.strings.size())
      throw LineError(line_, "the workbook is damaged: a text is missing");
    letters_ += book_.strings[position].size();
    if (letters_ > std::clamp<std::size_t>(16 * bytes, 16 << 20, kMaxLetters))
      throw LineError(line_, "a sheet may have 128 MiB of text at most, and past 16 MiB, 16 times its size");
    return book_.strings[position];
  }

  void add_cell() {
    spell_out();
    const std::string_view text = trimmed(stored_);
    if (text.empty() || column_ <= row_.cells.size()) return;
    if (column_ > kMaxColumns || line_ > kMaxCells / column_)
      throw LineError(line_,
                      fmt::format("{} stands in column {}, but a sheet may span 100 million cells and 16,384 "
                                  "columns at most: delete it",
                                  quoted(text), column_));
    cells_ += column_ - row_.cells.size();
    check_cell_count(cells_, bytes, line_);
    while (row_.cells.size() + 1 < column_) row_.add_cell("");
    row_.add_cell(text, is_number());
  }

  const Workbook& book_;
  XmlReader xml_;
  Grid* batch_ = nullptr;
  Grid row_;  // apart, as a piece of XML may end anywhere
  std::size_t cells_ = 0;
  std::size_t letters_ = 0;
  std::size_t line_ = 0;
  std::size_t column_ = 0;  // from 1
  std::string type_;
  std::size_t style_ = 0;
  std::string stored_;
  bool has_formula_ = false;
  bool is_phonetic_ = false;
};

}  // namespace

std::unique_ptr<RowSource> open_sheet(Workbook& book, const Workbook::Sheet& sheet) {
  return std::make_unique<SheetRows>(book, sheet.member);
}

}  // namespace oreflow::tables
