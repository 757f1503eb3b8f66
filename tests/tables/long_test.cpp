// Tables of many batches, which are read while the last is parsed, and whose texts are forgotten.
#include <csv.h>
#include <fmt/format.h>

#include <random>

#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace ::testing;
using Strings = std::vector<std::string>;
constexpr int kRows = 100'000;  // past the first megabyte, which is one batch

template <class Row>
std::string rows(int count, Row row) {
  std::string text;
  for (int number = 0; number < count; ++number) text += row(number);
  return text;
}

Strings cells_by_libcsv(const std::string& content) {
  Strings cells;
  const auto on_cell = [](void* letters, std::size_t size, void* found) {
    static_cast<Strings*>(found)->emplace_back(static_cast<char*>(letters), size);
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT);
  csv_parse(&parser, content.data(), content.size(), on_cell, nullptr, &cells);
  csv_fini(&parser, on_cell, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

TEST_F(Reading, CellsAreThoseThatLibcsvFinds) {
  std::mt19937 random(7);
  const Strings pieces{"w", ",", "\"\"", "\n", "\r\n", " ", ";"};
  const Strings line_ends{"\n", "\r\n", "\r"};
  std::string content = "n,left,right\n";
  std::vector<std::size_t> lines;
  for (std::size_t row = 0, line = 2; row < kRows; ++row, ++line) {
    lines.push_back(line);
    content += std::to_string(row);
    for (int cell = 0; cell < 2; ++cell) {
      std::string text = "x";
      for (int count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
      line += std::ranges::count(text, '\n');
      content += text == "x" ? ",x y" : fmt::format(",\"{}z\"", text);
    }
    content += line_ends[random() % line_ends.size()];
  }
  const Table table = read(content);
  const Strings expected = cells_by_libcsv(content);
  ASSERT_TRUE(table.lines == lines);
  for (std::size_t row = 0; row < kRows; ++row)
    for (const int column : {1, 2})
      ASSERT_EQ(table.columns[column].texts[row], expected[3 * row + 3 + column]);
}

TEST_F(Reading, NumbersAreThoseThatStrtodFinds) {
  std::mt19937 random(9);
  const auto digits = [&](int most) {
    return rows(1 + random() % most, [&](int) { return static_cast<char>('0' + random() % 10); });
  };
  Strings cells{
      "9007199254740993", "900719.9254740993", "1.9999999999999999999", "99999999.99999999999", "1.", "-0"};
  while (cells.size() < 50'000)
    cells.push_back(fmt::format("{}{}{}{}", random() % 2 == 0 ? "-" : "", digits(10),
                                random() % 4 == 0 ? "" : "." + digits(20),
                                random() % 16 == 0 ? "e-" + digits(1) : ""));
  for (const char mark : {'.', ','}) {
    std::string content =
        "id;value\n" + rows(cells.size(), [&](int row) { return "a;" + cells[row] + "\n"; });
    std::ranges::replace(content, '.', mark);
    const Table table = read(content + "a;1.2x\na;1:2\na;1.2.3\na;0.12345678é\na;1\na;1\na;1\n");
    for (std::size_t row = 0; row < cells.size(); ++row)
      ASSERT_EQ(table.columns[1].numbers[row], std::strtod(cells[row].c_str(), nullptr)) << cells[row];
    EXPECT_EQ(table.columns[1].unreadable.size(), 4);
  }
}

TEST_F(Reading, TheLastRowsSettleTheFirst) {
  // The decimal mark, the encoding, and that a column of numbers is one of names.
  const Table table = read("id;ash;state\n" +
                           rows(kRows,
                                [](int row) {
                                  return fmt::format("{}{:020};1.{:03};low\n", row < kRows * 2 / 5 ? "" : "A",
                                                     row, row % 1000);
                                }) +
                           "B;0,5;z\xE4h\n");
  EXPECT_EQ(table.columns[0].texts[7], "00000000000000000007");
  EXPECT_EQ(table.columns[1].numbers[7], 1007);
  EXPECT_EQ(table.columns[1].numbers[kRows], 0.5);
  EXPECT_EQ(table.columns[2].texts[kRows], "zäh");
}

TEST_F(Reading, LateFaultsAndLateColumnsKeepTheirRows) {
  const std::string start =
      "id,ash,\n" + rows(kRows, [](int row) { return fmt::format("S-{:09},{}.5,\n", row, row); });
  const Table table = read(start + "T,oops,redo\nU,2,\n");
  EXPECT_THAT(table.columns[1].unreadable, ElementsAre(kRows));
  EXPECT_EQ(table.columns[1].numbers[kRows - 1], kRows - 0.5);
  ASSERT_EQ(table.columns[2].texts.size(), kRows + 2);
  EXPECT_EQ(table.columns[2].texts[kRows], "redo");
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr(fmt::format("line {}, column ash: 'oops'", kRows + 2))));
  EXPECT_THAT(refusal(start + "T,1,2,3\n"), HasSubstr(fmt::format("line {}: 4 cells", kRows + 2)));
  EXPECT_THAT(refusal("id,ash\na,1\n\"b,2\n" + start), HasSubstr("line 3: a quotation mark"));
}

TEST_F(Reading, OnlyTheEndOfTheFileIsAFooter) {
  // Most batches end in a row that has just a name.
  const std::string data =
      rows(kRows, [](int row) { return fmt::format("S-{:012},{}\n", row, row % 9 == 0 ? "1.5" : ""); });
  const Table table =
      read("id,ash\n" + data + "Total,3\n" + rows(kRows * 10, [](int) { return ",\n"; }) + "Checked\n");
  ASSERT_EQ(table.lines.size(), kRows);
  for (int row = 0; row < kRows; ++row) ASSERT_EQ(table.columns[0].texts[row], fmt::format("S-{:012}", row));
}

TEST_F(Reading, SmallFilesCannotStandForVastTables) {
  const std::string names = rows(16'000, [](int) { return "a,"; });
  const std::string full =
      names + "b\n" + rows(101, [](int) { return rows(16'000, [](int) { return "1,"; }) + "1\n"; });
  EXPECT_EQ(read(full).columns[15'999].name, "a_16000");
  EXPECT_THAT(refusal(full + rows(kRows, [](int) { return "1,1\n"; })),
              HasSubstr("no more than it has bytes"));
  EXPECT_THAT(refusal(names + names + names + "\n1\n"), HasSubstr("more than 16384 columns"));
  EXPECT_EQ(read(std::string(1'000'000, '(') + "x,ash\na,1\n").columns[1].name, "ash");
}

}  // namespace
}  // namespace oreflow::testing
