#include <minizip/zip.h>
#include <xlsxwriter.h>

#include "output/workbook_writer.hpp"
#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace ::testing;
using Strings = std::vector<std::string>;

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

TEST_F(Reading, WorkbookThatUnpacksToTooMuchIsRefused) {
  const std::string spaces(20 << 20, ' ');
  zipFile zip = zipOpen(file.c_str(), APPEND_STATUS_CREATE);
  zipOpenNewFileInZip(zip, "xl/workbook.xml", nullptr, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED, 1);
  zipWriteInFileInZip(zip, spaces.data(), spaces.size());
  zipClose(zip, nullptr);
  EXPECT_THAT(refusal(), HasSubstr("100 times its size"));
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
