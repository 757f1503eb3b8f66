#include <cmath>
#include <random>

#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using namespace ::testing;
using Strings = std::vector<std::string>;

Harness source(const fs::path& path) {
  return Harness("source.table", "{time_zone: Europe/Berlin, uri: '" + path.string() + "'}");
}

Harness sink(const fs::path& path, const Strings& traits = {}) {
  return Harness(
      "sink.table", "{time_zone: Europe/Berlin, path: '" + path.string() + "'}",
      {.input_columns = {{"size"}, {"note", "", ColumnKind::text}, {"bins", "", ColumnKind::vector}},
       .traits = traits});
}

std::vector<bool> clip_starts(const fs::path& path, const std::string& content) {
  write_file(path, content);
  Harness rows = source(path);
  std::vector<bool> starts;
  while (rows.read()) starts.push_back(rows.sample.starts_clip);
  return starts;
}

TEST_F(Reading, OwnOutputComesBack) {
  constexpr double kClocksGoBackS = 1792890000;
  const std::vector<Record> records{
      {{0, 1.234}, {1, std::string("=SUM(A1); \"ö\"\n<b>")}, {2, std::vector{120.0, 340.0}}},
      {{0, -5}, {1, std::string("-x")}, {2, std::vector{1.0, 200.0}}},
      {}};
  for (const char* name : {"out.csv", "out.xlsx"}) {
    SCOPED_TRACE(name);
    Harness writer = sink(scratch / name);
    for (std::size_t row = 0; row < records.size(); ++row) {
      writer.sample = {{kClocksGoBackS - 0.75 + row, true, "a/" + std::to_string(row) + ".jpg"}, row};
      if (row == 2) writer.verdict.lower(Quality::bad, "too dark");
      writer(records[row]);
    }
    writer.finish();

    Harness reader = source(scratch / name);
    ASSERT_EQ(names_of(reader.setup().output_columns), (Strings{"size", "note", "bins"}));
    for (std::size_t row = 0; row < records.size(); ++row) {
      const Result result = reader.read().value();
      for (const std::size_t column : {0, 1, 2})
        EXPECT_EQ(result.get<Record>()[column], records[row][column]);
      EXPECT_EQ(reader.sample.time_s, kClocksGoBackS - 0.75 + row);
      EXPECT_EQ(reader.sample.source, "a/" + std::to_string(row) + ".jpg");
      EXPECT_EQ(result.verdict.reason, row == 2 ? "too dark" : "");
    }
    EXPECT_FALSE(reader.read());
  }
}

TEST_F(Reading, TextStaysText) {
  const Strings texts{"=1+1",
                      "+cmd|' /C calc'!A0",
                      "@SUM(1)",
                      "-x",
                      "<r><t>a</t></r>",
                      "</t></is></c>",
                      "_x0041_",
                      "a\1b",
                      "a\rb",
                      "a\uFFFFb",
                      "http://example.org/a"};
  for (const char* name : {"out.csv", "out.xlsx"}) {
    Harness writer = sink(scratch / name);
    for (const std::string& text : texts) writer(Record{{1, text}});
    writer(Record{{1, std::string(" =2")}});
    writer.finish();
    Strings expected = texts;
    expected.emplace_back("=2");
    EXPECT_EQ(read_path(scratch / name).columns.at(6).texts, expected) << name;
  }
  EXPECT_THAT(read_file(scratch / "out.csv"), Not(ContainsRegex(",\"? *[-=+@]")));
}

TEST_F(Reading, NumbersAreWrittenAsPrintfRoundsThem) {
  std::mt19937_64 random(11);
  std::vector<double> numbers{0.99999999996, 999999999.96, 1.0000000005, 0.0001, 0.000099999999996, 2.5e-12};
  while (numbers.size() < 30'000) {
    const double scale = std::pow(10, static_cast<int>(random() % 24) - 25);
    // Eleven digits, so that a tenth lie at a tie.
    numbers.push_back((static_cast<double>(random() % 200'000'000'000) - 1e11) * scale);
  }
  Harness writer = sink(file);
  for (const double number : numbers) writer(Record{{0, number}});
  writer.finish();
  std::istringstream text(read_file(file));
  std::string line;
  std::getline(text, line);
  for (const double number : numbers) {
    std::array<char, 64> expected{};
    std::snprintf(expected.data(), expected.size(), ",,,good,,%.10g,,", number);
    std::getline(text, line);
    ASSERT_EQ(line.substr(line.find(',')), expected.data());
  }
}

TEST_F(Reading, ForeignColumnsWithOreflowsNamesAreKept) {
  write_file(file, "Time (min),source,quality,ash\n5,rougher,good,1.5\n6,cleaner,bad,x1\n7,cleaner,bad,2\n");
  Harness rows = source(file);
  EXPECT_EQ(names_of(rows.setup().output_columns),
            (Strings{"table_time", "table_source", "table_quality", "ash"}));
  EXPECT_EQ(rows.read().value().verdict.quality, Quality::good);
  EXPECT_EQ(rows.sample.source, "sheet.csv:2");
  EXPECT_FALSE(rows.sample.time_s);
  EXPECT_EQ(rows.read().value().verdict.reason, "ash is not a number");
}

TEST_F(Reading, ClipsFollowTheColumnTheFolderOrTheVideo) {
  const std::vector<bool> expected{true, false, true, false};
  EXPECT_EQ(clip_starts(file, "clip,x\n1,0\n1,0\n2,0\n2,0\n"), expected);
  EXPECT_EQ(source(file).setup().output_columns[0].kind, ColumnKind::text);
  EXPECT_EQ(clip_starts(file, "source,x\na/1.jpg,0\na/2.jpg,0\nb/1.jpg,0\nb/2.jpg,0\n"), expected);
  EXPECT_EQ(clip_starts(file, "source,x\na.mp4,0\na.mp4,0\nb.mp4,0\nb.mp4,0\n"), expected);
}

TEST_F(Reading, SourceNamesWhatIsMissing) {
  EXPECT_THAT([] { source(""); }, ThrowsMessage<std::exception>(HasSubstr("name a CSV file")));
  EXPECT_THAT([&] { source(file); }, ThrowsMessage<std::exception>(HasSubstr("sheet.csv: No such file")));
}

TEST_F(Reading, FailedRunKeepsTheOldWorkbookAndItsOwnRows) {
  write_file(scratch / "out.xlsx", "old");
  Harness writer = sink(scratch / "out.xlsx");
  writer(Record{{0, 7}});
  EXPECT_THAT(
      [&] {
        writer(Record{{1, std::string(40000, 'x')}});
      },
      ThrowsMessage<Fatal>(HasSubstr("'note' is longer")));
  writer.finish(false);
  EXPECT_EQ(read_file(scratch / "out.xlsx"), "old");
  EXPECT_EQ(source(scratch / "out.partial.xlsx").read().value()["size"].number(), 7);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
}

TEST_F(Reading, LiveLineCannotWriteAWorkbook) {
  EXPECT_THAT([&] { sink(scratch / "out.xlsx", {std::string(kLive)}); },
              ThrowsMessage<std::exception>(HasSubstr("live line")));
}

}  // namespace
}  // namespace oreflow::testing
