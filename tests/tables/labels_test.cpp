#include "learning/label_sheet.hpp"
#include "tables/reading.hpp"

namespace oreflow::testing {
namespace {

using namespace ::testing;
using Strings = std::vector<std::string>;

struct LabelSheets : Reading {
  // Of samples an hour apart, from 00:30.
  core::Labels labels(const std::string& sheet, const Strings& sources, Task task = Task::classification) {
    write_file(file, sheet);
    std::vector<Sample> samples;
    for (const std::string& source : sources)
      samples.push_back({{kMarch13 + (samples.size() + 0.5) * kHourS, true, source}});
    const core::LabelSheet read(*host.service<TableReader>("table"),
                                {.table = file, .target = "value", .reading = options}, "",
                                [](LogLevel /*level*/, const std::string& /*note*/) {});
    return core::make_labels(read.match(samples, task), task);
  }

  auto refused_as(const std::string& words) { return ThrowsMessage<std::runtime_error>(HasSubstr(words)); }
};

TEST_F(LabelSheets, CaseInAnyScriptAndAFullStopMakeNoOtherClass) {
  const core::Labels found = labels("file,value\nÜ1,Норма\nü2.JPG,норма\nü3,High.\nü4,high\n",
                                    {"ü1.jpg", "Ü2.jpg", "ü3.jpg", "ü4.jpg"});
  EXPECT_EQ(found.classes, (Strings{"High.", "Норма"}));
  EXPECT_THAT(found.truth, ElementsAre(1, 1, 0, 0));
  EXPECT_EQ(found.position_of("HIGH"), 0);
  EXPECT_NE(core::lower_case("\xBB\xD2"), core::lower_case("\xB7\xD6"));
}

TEST_F(LabelSheets, AFileIsFoundByItsFolderAndOutranksIt) {
  const Strings sources{"may/a/1.jpg", "may/a/2.jpg", "may/b/1.jpg", "june/c/1.jpg"};
  EXPECT_THAT(labels("clip,file,value\nb,1.jpg,x\na,1,y\njune,1.jpg,z\na,2.jpg,x\n", sources).truth,
              ElementsAre(1, 0, 0, 2));
  EXPECT_THAT(labels("path,value\nmay,x\n\"\"\"C:\\froth\\may\\a\\2.jpg\"\"\",y\n", sources).truth,
              ElementsAre(0, 1, 0, IsNan()));
  EXPECT_THAT([&] { labels("file,value\n1.jpg,x\n", sources); }, refused_as("write it with its folder"));
}

TEST_F(LabelSheets, ADateWithFromAndToGivesThoseHours) {
  EXPECT_THAT(labels("date,from,to,value\n2026-03-12,23:00,01:00,7\n2026-03-13,01:00,03:00,9\n",
                     {"a", "b", "c", "d"}, Task::regression)
                  .truth,
              ElementsAre(7, 9, 9, IsNan()));
}

TEST_F(LabelSheets, SeveralValuesForEachTimeAreRefused) {
  const auto of_sheet = [&](const std::string& rows) {
    return labels("time,stream,value\n" + rows, {"a", "b", "c", "d"}, Task::regression).truth;
  };
  EXPECT_THAT(
      [&] {
        of_sheet(
            "2026-03-13 02:00,feed,20\n2026-03-13 02:00,tail,60\n2026-03-13 04:00,feed,21\n2026-03-13 "
            "04:00,tail,61\n");
      },
      refused_as("sheet.csv:3: line 2 gives the same time another value"));
  EXPECT_THAT([&] { of_sheet(",feed,20\n2020-03-13 02:00,feed,21\n2020-03-13 04:00,feed,22\n"); },
              refused_as("from 2020-03-13 02:00:00 UTC to 2020-03-13 04:00:00 UTC"));
}

}  // namespace
}  // namespace oreflow::testing
