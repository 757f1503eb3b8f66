#include <fmt/format.h>

#include <random>

#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace ::testing;
using namespace std::string_literals;
using Kind = TableColumn::Kind;
using Strings = std::vector<std::string>;
using Numbers = std::vector<double>;

TEST_F(Reading, EveryLayoutGivesTheSameTable) {
  for (const std::string content : {
           "sample,ash,flow\nA,10.5,1200\nB,9.25,980",
           "\xEF\xBB\xBFSample,Ash (%),Flow [t/h]\r\nA,10.5,1200\r\nB,9.25,\"980\"\r\n",
           "sample,ash,flow\rA,10.5,1200\rB,9.25,980\r",
           "Sample;Ash, %;Flow, t/h\nA;10,5;1.200\nB;9,25;980\n",
           "sample\t% Ash\tflow\nA\t10.5 %\t1 200\nB\t9.25%\t+980\n",
           "sep=|\nsample|ash|flow\nA|10.5|1'200\nB|9.25|9.8e2\n",
           "sample,ash,flow\nA,\"10,5\",1200\nB,\"9,25\",980\n",
           "sample,ash,flow\nA,10.5,\"1,200\"\nB,9.25,980\n",
           "Lab, May\nPlant:;N\n;;\n;Sample;;Ash;Flow;\n;;;%;t/h\n;A;;10,5;1200;\n\n;B;;9,25;980\n;;\n",
           "Plant:,North\nDate:,2026-03-13\n\nsample,ash,flow\nA,10.5,1200\nB,9.25,980\n",
           ",Feed,Feed\nsample,ash,flow\nA,10.5,1200\nsample,ash,flow\nB,9.25,980\n",
           "sample,ash,flow\nA,10.5,1200\nB,9.25,980\nAverage,9.875,1090\n\nChecked\n",
           "sample,ash,flow\nUnits,%,t/h\nDetection limit,0.01,5\nMethod,XRF,M2\nA,10.5,1200\nB,9.25,980\n",
           "Details,Laboratory,Plant\nsample,ash,flow\n-,-,-\n A , １０.５ ,1200\nB,9.25,980\n",
       }) {
    SCOPED_TRACE(content);
    const Table table = read(content);
    ASSERT_EQ(names(table), (Strings{"sample", "ash", "flow"}));
    EXPECT_EQ(table.columns[0].texts, (Strings{"A", "B"}));
    EXPECT_EQ(table.columns[1].numbers, (Numbers{10.5, 9.25}));
    EXPECT_EQ(table.columns[2].numbers, (Numbers{1200, 980}));
  }
}

TEST_F(Reading, FirstRowsOfDataAreNotTakenForNamesOrUnits) {
  for (const std::string first : {"a.jpg,pending", "a.jpg,spilt", "a.jpg,n/a", "a.jpg,"}) {
    const Table table = read("file,ash\n" + first + "\nb.jpg,1.5\nc.jpg,2.5\n");
    EXPECT_EQ(names(table), (Strings{"file", "ash"})) << first;
    EXPECT_THAT(table.lines, ElementsAre(2, 3, 4)) << first;
  }
  EXPECT_EQ(names(read(",file,state\n0,a.jpg,low\n1,b.jpg,high\n")), (Strings{"column_1", "file", "state"}));
  EXPECT_EQ(names(read("Labels\nfile,state\na.jpg,low\nb.jpg,high\n")), (Strings{"file", "state"}));
  EXPECT_EQ(names(read("0,1,2,state\n.5,.1,7,low\n.3,.2,8,high\n")), (Strings{"0", "1", "2", "state"}));
  EXPECT_EQ(read("state,ash\nmax,1\nmin,2\nmax,3\nmin,4\n").lines.size(), 4);
  EXPECT_EQ(read("state,ash\nmin,1\nmean,2\nmax,3\n").lines.size(), 3);
}

TEST_F(Reading, AZeroByteInATextIsShownAsDamage) {
  const Table table = read(std::string("clip,grade\na,hi") + '\0' + "gh\nb,low\n");
  EXPECT_EQ(table.columns.at(1).texts, (Strings{"hi\uFFFDgh", "low"}));
}

TEST_F(Reading, RepeatedNamesStayApart) {
  EXPECT_EQ(names(read("Zn (%),Zn (g/t),zn_2\n1,2,3\n")), (Strings{"zn", "zn_3", "zn_2"}));
  EXPECT_EQ(names(read(",Feed,,Tail,\nshift,Zn,Pb,Zn,Pb\nA,1,2,3,4\nB,1,2,3,4\n")),
            (Strings{"shift", "feed_zn", "feed_pb", "tail_zn", "tail_pb"}));
}

TEST_F(Reading, LinesCountBreaksInsideCells) {
  const Table table = read("note,ash\r\n\"two\r\nlines\",1\r\n\r\n\"a \"\"b\"\"\",2\r\n");
  EXPECT_THAT(table.lines, ElementsAre(2, 5));
  EXPECT_EQ(table.columns[0].texts[1], "a \"b\"");
}

TEST_F(Reading, DecodesWindowsText) {
  EXPECT_EQ(read("state;Size (\xB5m)\nz\xE4h;1\n").columns[0].texts[0], "zäh");
  EXPECT_EQ(read("\xFF\xFEs\0\t\0n\0\n\0\xE4\0\t\0001\0\n\0"s).columns[0].texts[0], "ä");
  EXPECT_EQ(read("state,n\nza\u0308h,1\n").columns[0].texts[0], "zäh");
  options.encoding = "GBK";
  EXPECT_EQ(read("\xBB\xD2\xB7\xD6,n\n1,1\n").columns[0].name, "灰分");
}

TEST_F(Reading, LimitsGapsAndTyposStayNumbers) {
  const Table table = read("id,cu\na,0.5\nb,<0.01\nc,\nd,n/a\ne,#N/A\nf,1O.5\ng,−2\n");
  const TableColumn& copper = table.columns[1];
  EXPECT_THAT(copper.numbers, ElementsAre(0.5, 0.005, IsNan(), IsNan(), IsNan(), IsNan(), -2));
  EXPECT_THAT(copper.unreadable, ElementsAre(5));
  EXPECT_THAT(table.notes, UnorderedElementsAre(AllOf(HasSubstr("line 3"), HasSubstr("half the limit")),
                                                AllOf(HasSubstr("line 7"), HasSubstr("'1O.5'"))));
}

TEST_F(Reading, AmbiguousNumbersNeedTheOption) {
  const std::string content = "id,flow\na,12\nb,\"1,234\"\n";
  EXPECT_THAT(refusal(content), AllOf(HasSubstr("sheet.csv: line 3: '1,234'"), HasSubstr("set decimal")));
  EXPECT_THAT(refusal("id;flow\na;1.234\n"), HasSubstr("set decimal"));
  EXPECT_EQ(read("id,flow\na,1.234\n").columns[1].numbers[0], 1.234);
  options.decimal = "comma";
  EXPECT_EQ(read(content).columns[1].numbers[1], 1.234);
  options.decimal = "point";
  EXPECT_EQ(read(content).columns[1].numbers[1], 1234);
}

TEST_F(Reading, RandomNumbersSurviveEveryCountrysSpelling) {
  std::mt19937 random(3);
  for (const auto& [thousands, mark] :
       {std::pair{",", "."}, {".", ","}, {" ", ","}, {"\u202f", ","}, {"", "."}}) {
    std::string content = "id;value\n";
    Numbers expected;
    for (int row = 0; row < 300; ++row) {
      std::string whole = (row % 2 == 0 ? "-" : "") + std::to_string(random() >> (random() % 32));
      const std::string fraction = fmt::format("{:04}", random() % 10000).substr(0, random() % 5);
      expected.push_back(std::stod(fmt::format("{}.{}", whole, fraction)));
      for (int end = std::ssize(whole) - 3; end > (row % 2 == 0 ? 1 : 0); end -= 3)
        whole.insert(end, thousands);
      content += fmt::format("a;{}{}{}\n", whole, fraction.empty() ? "" : mark, fraction);
    }
    EXPECT_EQ(read(content).columns[1].numbers, expected) << thousands << mark;
  }
}

TEST_F(Reading, DateSpellings) {
  for (const std::string cell :
       {"2026-03-13 14:30", "2026-03-13T14:30:00", "2026-03-13T16:30:00.000+02:00", "2026-03-13 11:30-0300",
        "2026/3/13 14:30:00 UTC", "13/03/2026 14:30", "3/13/26 2:30 PM", "13.03.2026 14.30",
        "13-Mar-26 14h30", "Friday, March 13th, 2026 2:30pm", "13 de marzo de 2026 14:30",
        "2026年3月13日 14:30", "20260313T143000Z", "46094.6041666667", "1773412200"}) {
    const Table table = read("date;ash\n" + cell + ";1\n");
    EXPECT_EQ(table.columns[0].kind, Kind::time) << cell;
    EXPECT_THAT(table.columns[0].numbers, ElementsAre(kMarch13 + 14.5 * kHourS)) << cell;
  }
}

TEST_F(Reading, DateAndTimeInTwoColumns) {
  const Table table =
      read("Time,Day,Ash\n6:00,13/03/2026,1\n14:00,,2\n24:00,13/03/2026,3\n12:15 am,14/03/2026,4\n");
  ASSERT_EQ(names(table), (Strings{"day", "ash"}));
  EXPECT_THAT(table.columns[0].numbers, ElementsAre(kMarch13 + 6 * kHourS, kMarch13 + 14 * kHourS,
                                                    kMarch13 + 24 * kHourS, kMarch13 + 24.25 * kHourS));
  EXPECT_THAT(refusal("date,time\n2026-03-13,22:00\n,06:00\n"), HasSubstr("line 3: '06:00' has no date"));
}

TEST_F(Reading, DayAndMonthAreNeverGuessed) {
  const std::string content = "date,ash\n03/03/2026,1\n03/04/2026,2\n";
  EXPECT_THAT(refusal(content),
              AllOf(HasSubstr("line 3"), HasSubstr("'03/04/2026'"), HasSubstr("date_order")));
  const double march_4 = kMarch13 - 9 * 24 * kHourS;
  const double april_3 = kMarch13 + 21 * 24 * kHourS;
  EXPECT_EQ(read(content + "03/25/2026,3\n").columns[0].numbers[1], march_4);
  EXPECT_EQ(read(content + "25/03/2026,3\n").columns[0].numbers[1], april_3);
  EXPECT_THAT(refusal(content + "25/03/2026,3\n03/25/2026,4\n"), HasSubstr("has the month first"));
  options.date_order = "mdy";
  EXPECT_EQ(read(content).columns[0].numbers[1], march_4);
  EXPECT_THAT(refusal(content + "25/03/2026,3\n"), HasSubstr("line 4: '25/03/2026' is no date"));
}

TEST_F(Reading, DaylightSaving) {
  options.time_zone = "Europe/Berlin";
  const auto hours_of = [&](const Strings& clocks) {
    std::string content = "time,ash\n";
    for (const std::string& clock : clocks) content += "2026-10-25 " + clock + ",1\n";
    Numbers hours = read(content).columns[0].numbers;
    for (double& time : hours) time = (time - 1792886400) / kHourS;  // date -ud 2026-10-25 +%s
    return hours;
  };
  EXPECT_EQ(hours_of({"01:00", "02:00", "02:00", "03:00"}), (Numbers{-1, 0, 1, 2}));
  EXPECT_EQ(hours_of({"02:00", "02:00", "02:30", "02:15", "02:30"}), (Numbers{0, 0, 0.5, 1.25, 1.5}));
  EXPECT_EQ(hours_of({"03:00", "02:00", "02:30", "02:00", "01:30"}), (Numbers{2, 1, 0.5, 0, -0.5}));
  EXPECT_THAT(read("time,ash\n2026-10-25 02:30,1\n").notes, ElementsAre(HasSubstr("came twice")));
  EXPECT_THAT(refusal("time,ash\n2026-03-29 01:59,1\n2026-03-29 03:00,1\n2026-03-29 02:30,1\n"),
              HasSubstr("line 4: 2026-03-29T02:30 does not exist"));
}

TEST_F(Reading, OneDateWithAStartAndAnEnd) {
  const Table table = read("Date,From,To,Ash\n2026-03-13,14:00,22:00,1\n,22:00,06:00,2\n");
  ASSERT_EQ(names(table), (Strings{"from", "to", "ash"}));
  EXPECT_THAT(table.columns[0].numbers, ElementsAre(kMarch13 + 14 * kHourS, kMarch13 + 22 * kHourS));
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(kMarch13 + 22 * kHourS, kMarch13 + 30 * kHourS));
}

TEST_F(Reading, TimesWrittenAsNumbers) {
  for (const std::string content :
       {"date,time\n2026-03-13,0600\n2026-03-13,1800\n", "date,hour\n2026-03-13,6\n2026-03-13,18\n",
        "time,x\n46094.25,1\n46094.75,1\n"})
    EXPECT_THAT(read(content).columns[0].numbers, ElementsAre(kMarch13 + 6 * kHourS, kMarch13 + 18 * kHourS))
        << content;
  for (const std::string content :
       {"time,x\n1000,1\n1100,1\n", "time (s),x\n46094.25,1\n", "time,x\n30000,1\n46094,1\n"})
    EXPECT_EQ(read(content).columns[0].kind, Kind::number) << content;
  EXPECT_EQ(names(read("date,time\n2026-03-13,1\n2026-03-13,4\n")), (Strings{"date", "time"}));
}

TEST_F(Reading, ADayWhoseMidnightWasSkippedHasAStart) {
  constexpr double kStartS = 1788667200;  // TZ=America/Santiago date -d '2026-09-06 01:00' +%s
  options.time_zone = "America/Santiago";
  EXPECT_THAT(read("date,ash\n2026-09-06,1\n").columns[0].numbers, ElementsAre(kStartS));
  const auto reader = host.service<TableReader>("table");
  EXPECT_EQ(reader->time_s("6 Sep 2026", options), kStartS);
  EXPECT_EQ(reader->time_s("06.09.2026 2:00 am", options), kStartS + kHourS);
  for (const std::string text : {"2026-09-06 00:30", "06/09/2026", "14:00", "soon"})
    EXPECT_THAT([&] { reader->time_s(text, options); },
                ThrowsMessage<std::invalid_argument>(Not(HasSubstr("line"))));
}

TEST_F(Reading, TotalsBetweenTheDaysAreNotData) {
  const Table table = read(
      "date,ash\n2026-03-13 06:00,1\n2026-03-13 18:00,3\nDaily average,2\n"
      "2026-03-14 06:00,4\n2026-03-14 18:00,6\nDaily average,5\n");
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(1, 3, 4, 6));
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("line 4: 'Daily average' is a total")));
  EXPECT_EQ(read("id,ash\na,1\nb,2\n合计,3\n").lines.size(), 2);
}

TEST_F(Reading, QuotationMarksInRemarksSwallowNoRows) {
  EXPECT_EQ(read("note,ash\n\"big\" bubbles,1\n6\" pipe,2\n\"ok\",3\n").columns[0].texts,
            (Strings{"\"big\" bubbles", "6\" pipe", "ok"}));
  EXPECT_THAT(refusal("note,ash\nok,0\n\"big,1\nok,2\n\"fine\",3\n"), HasSubstr("line 3: a quotation mark"));
}

TEST_F(Reading, WhatExportsAndPastingLeaveInCells) {
  const Table table = read("\uFEFFid,ash\n=\"A07\",=\"1.5\"\n\uFEFFid,ash\n\u200BB\u3000,\u20132\n");
  EXPECT_EQ(table.columns[0].texts, (Strings{"A07", "B"}));
  EXPECT_EQ(table.columns[1].numbers, (Numbers{1.5, -2}));
}

TEST_F(Reading, RefusalsNameTheCause) {
  EXPECT_THAT(refusal(), HasSubstr("No such file"));
  for (const auto& [content, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"a,b\n", "no rows"},
           {"1.5,2,3\n4,5,6\n", "no row of column names"},
           {"a.jpg,1.5\nb.jpg,2.5\n", "no row of column names"},
           {"id,ash\na,1\nb,10,5\n", "line 3: 3 cells under 2"},
           {"id,ash\na,1\n\"b,2\nc,3\n", "line 3: a quotation mark"},
           {"date,ash\n2026-02-28,1\n2026-02-30,2\n", "line 3: '2026-02-30' is no date"},
           {"date,ash\n2026-02-27,1\n2026-O2-28,2\n2026-03-01,3\n", "line 3: '2026-O2-28' is not a date"},
           {"\xD0\xCF\x11\xE0", ".xls"},
           {"\x89PNG\1\2\3\4\5\6", "neither CSV"},
           {"<HTML><table><tr><td>a,b\n1,2\n", "it is HTML"},
           {"PK\3\4 cut short", "damaged"}})
    EXPECT_THAT(refusal(content), HasSubstr(cause));
  std::filesystem::resize_file(file, 3UL << 30);
  EXPECT_THAT(refusal(), HasSubstr("1 GiB"));
}

TEST_F(Reading, MangledFilesAreReadOrRefused) {
  const std::string sound =
      "Title\nDate;Time;Ash (%);Bins\n;;%;\n13.03.2026;06:00;<1,5;1 2\n\"4 Mar 26\";2:30 pm;1.234,5;3 "
      "4\nTotal;;3\n";
  std::mt19937 random(5);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string content = sound;
    for (int change = 0; change < 4; ++change)
      content.replace(random() % content.size(), random() % 6, 1, sound[random() % sound.size()]);
    if (refusal(content) != "it was read") continue;
    const Table table = read_path(file);
    for (const TableColumn& column : table.columns)
      ASSERT_EQ(column.numbers.size() + column.texts.size() + column.vectors.size(), table.lines.size())
          << content;
  }
}

}  // namespace
}  // namespace oreflow::testing
