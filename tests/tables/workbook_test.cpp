#include <minizip/zip.h>
#include <xlsxwriter.h>

#include <random>

#include "output/workbook_writer.hpp"
#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace ::testing;
using Strings = std::vector<std::string>;

void write_zip(const std::filesystem::path& path,
               const std::vector<std::pair<std::string, std::string>>& members) {
  zipFile zip = zipOpen(path.c_str(), APPEND_STATUS_CREATE);
  for (const auto& [name, bytes] : members) {
    zipOpenNewFileInZip(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED, 1);
    zipWriteInFileInZip(zip, bytes.data(), bytes.size());
  }
  zipClose(zip, nullptr);
}

void write_workbook(const std::filesystem::path& path, const std::string& rows, const std::string& strings) {
  write_zip(path, {{"xl/workbook.xml", "<workbook><sheet name='Assays' r:id='a'/></workbook>"},
                   {"xl/_rels/workbook.xml.rels",
                    "<all><link Id='a' Type='x/worksheet' Target='/xl/Sheet.xml'/>"
                    "<link Id='b' Type='x/sharedStrings' Target='strings.xml'/></all>"},
                   {"xl\\sheet.xml", "<sheetData>" + rows + "</sheetData>"},
                   {"xl/strings.xml", "<sst>" + strings + "</sst>"}});
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(Reading, LaboratoryWorkbook) {
  lxw_workbook* book = workbook_new(file.c_str());
  const auto format = [&](const char* code) {
    lxw_format* made = workbook_add_format(book);
    format_set_num_format(made, code);
    return made;
  };
  worksheet_write_string(workbook_add_worksheet(book, "Cover"), 0, 0, "Laboratory report", nullptr);
  lxw_worksheet* sheet = workbook_add_worksheet(book, "Assays & more");
  worksheet_merge_range(sheet, 0, 1, 0, 4, "March", nullptr);
  lxw_col_t column = 1;
  for (const char* name : {"Date", "Time", "Ash", "Cu (%)", "Yield"})
    worksheet_write_string(sheet, 2, column++, name, nullptr);
  for (const lxw_row_t row : {3, 4}) {
    worksheet_write_number(sheet, row, 1, 46094, format("dd/mm/yyyy"));
    worksheet_write_number(sheet, row, 2, row / 12.0, format("[$-409]h:mm AM/PM"));
    worksheet_write_number(sheet, row, 3, 10.125, format("[Red]0.0\" dry\""));
    worksheet_write_formula_num(sheet, row, 5, "=D4/100", format("0.0%"), 0.655);
  }
  worksheet_write_string(sheet, 3, 4, "<0,01", nullptr);
  worksheet_write_formula_str(sheet, 4, 4, "=NA()", nullptr, "#N/A");
  ASSERT_EQ(workbook_close(book), LXW_NO_ERROR);

  const Table table = read_path(file);
  ASSERT_EQ(names(table), (Strings{"date", "ash", "cu", "yield"}));
  EXPECT_THAT(table.lines, ElementsAre(4, 5));
  EXPECT_THAT(table.columns[0].numbers, ElementsAre(kMarch13 + 6 * kHourS, kMarch13 + 8 * kHourS));
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(10.125, 10.125));
  EXPECT_THAT(table.columns[2].numbers, ElementsAre(0.005, IsNan()));
  EXPECT_THAT(table.columns[3].numbers, ElementsAre(65.5, 65.5));
  options.sheet = "Assays and more";
  EXPECT_THAT(refusal(), HasSubstr("Assays & more"));
}

TEST_F(Reading, RealWorkbookNamedCsv) {
  SKIP_WITHOUT_SHARED_DATA();
  const Table table = read_path(shared_data("tables/workbook-named-csv.csv"));
  ASSERT_EQ(names(table), (Strings{"arrow_direction", "pixels_per_mm"}));
  EXPECT_THAT(table.columns[0].numbers, ElementsAre(-90));
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(1));
}

TEST_F(Reading, SheetsAsOtherProgramsWriteThem) {
  write_workbook(
      file,
      "<x:dimension ref='A1:XFD1048576'/><x:row><x:c t='s'><x:v>0</x:v></x:c><x:c "
      "t='str'><x:v>ash</x:v></x:c></x:row>"
      "<x:row><x:c t='inlineStr'><x:is><x:r><x:t>a_x000D_</x:t></x:r><x:r><x:t><![CDATA[<b>]]></x:t></x:r>"
      "<x:rPh><x:t>ruby</x:t></x:rPh></x:is></x:c><x:c>\n <x:v>1.234</x:v>\n</x:c></x:row>"
      "<row r='1048576'><c r='XFD1048576' s='1'/></row>",
      "<si><t>note</t></si>");
  const Table table = read_path(file);
  ASSERT_EQ(names(table), (Strings{"note", "ash"}));
  EXPECT_THAT(table.columns[0].texts, ElementsAre("a\r<b>"));
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(1.234));
}

TEST_F(Reading, OversizedWorkbooksAreRefused) {
  const std::string top = "<row><c t='s'><v>0</v></c></row><row><c><v>1</v></c></row>";
  const std::string name = "<si><t>ash</t></si>";
  const auto refusal_of = [&](const std::string& rows, const std::string& strings) {
    write_workbook(file, rows, strings);
    return refusal();
  };
  EXPECT_THAT(refusal_of(top + std::string(20 << 20, ' '), name), HasSubstr("100 times its size"));
  EXPECT_THAT(refusal_of(top + "<row r='1048576'><c r='XFD1048576'><v>1</v></c></row>", name),
              HasSubstr("line 1048576: '1' stands in column 16384"));
  EXPECT_THAT(refusal_of(top + repeated("<row><c r='XFD1'><v>1</v></c></row>", 300), name),
              HasSubstr("no more than it has bytes"));
  EXPECT_THAT(refusal_of(top, "<si><t>" + std::string(2 << 20, 'x') + "</t></si>"), HasSubstr("1 MiB"));
  EXPECT_THAT(refusal_of(top + repeated("<row><c t='s'><v>1</v></c></row>", 1000),
                         name + "<si><t>" + std::string(30'000, 'x') + "</t></si>"),
              HasSubstr("16 times its size"));
  EXPECT_THAT(refusal_of(repeated("<row>", 100), name), HasSubstr("nested"));
  write_zip(file, {{"xl/workbook.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>"}});
  EXPECT_THAT(refusal(), HasSubstr("DOCTYPE"));
  write_zip(file, {{"content.xml", "<table:table-row table:number-rows-repeated='1000000000'/>"}});
  EXPECT_THAT(refusal(), HasSubstr(".ods"));
}

// Sizes are taken from the zip file's directory, whose entry for the last member is changed here.
TEST_F(Reading, DeclaredSizesAreCheckedBeforeUnpackingAndAfter) {
  std::string padding(3 << 20, ' ');  // that hardly packs, so that the ratio allows much
  std::ranges::generate(padding, [random = std::mt19937(1)]() mutable { return 'a' + random() % 26; });
  const auto refusal_with_size = [&](std::uint32_t size) {
    write_workbook(file, "<row><c><v>1</v></c></row>", "<si><t>ash</t></si>" + padding);
    std::string bytes = read_file(file);
    bytes.replace(bytes.rfind("PK\1\2") + 24, sizeof size, reinterpret_cast<const char*>(&size), sizeof size);
    return refusal(bytes);
  };
  EXPECT_THAT(refusal_with_size(4'000'000'000), HasSubstr("512 MiB"));
  EXPECT_THAT(refusal_with_size(130 << 20), HasSubstr("strings.xml may unpack to 128 MiB"));
  EXPECT_THAT(refusal_with_size(10), HasSubstr("damaged"));
}

TEST_F(Reading, LongSheet) {
  constexpr int kRows = 20'000;
  std::string rows = "<row><c t='s'><v>0</v></c></row>";
  for (int row = 0; row < kRows; ++row) rows += "<row><c><v>" + std::to_string(row) + "</v></c></row>";
  write_workbook(file, rows + "<row><c><v>-1</v></c><c r='D1'><v>7</v></c></row>", "<si><t>ash</t></si>");
  const Table table = read_path(file);
  ASSERT_EQ(names(table), (Strings{"ash", "column_4"}));
  for (int row = 0; row < kRows; ++row) ASSERT_EQ(table.columns[0].numbers[row], row);
  EXPECT_EQ(table.columns[1].numbers.at(kRows), 7);
}

TEST_F(Reading, RowsPastASheetsLimitGoOnInTheNext) {
  const auto writer = host.service<output::WorkbookWriter>("workbook");
  writer->open(file, {"row"}, 2);
  for (const double row : {1, 2, 3}) {
    writer->start_row();
    writer->set_number(0, row);
  }
  writer->close();
  EXPECT_THAT(read_path(file).columns[0].numbers, ElementsAre(1, 2));
  options.sheet = "Sheet2";
  EXPECT_THAT(read_path(file).columns[0].numbers, ElementsAre(3));
}

}  // namespace
}  // namespace oreflow::testing
