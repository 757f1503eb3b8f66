#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "messages/reading.hpp"
#include "messages/record_message.hpp"
#include "messages/utc_time.hpp"

namespace oreflow::messages {
namespace {

constexpr double kBillennium = 1e9;  // 2001-09-09 01:46:40 UTC

std::string example() {
  RecordWriter writer("cell \"7\"");
  for (std::size_t i = 0; const char* name : {"d32_mm", "class", "bins", "unknown"})
    writer.add_column(name, i++);
  return writer({{kBillennium + 0.25, true, "camera\xFF", "", Origin::live}, 12, 3},
                {Quality::uncertain, "glare"},
                {{0, 14.2}, {1, std::string("a\nb")}, {2, std::vector<double>{1, NAN}}});
}

TEST(RecordMessage, HasTheDocumentedForm) {
  EXPECT_EQ(
      example(),
      R"({"format":1,"origin":"live","line":"cell \"7\"","frame":12,"clip":3,"time":"2001-09-09T01:46:40.250Z",)"
      R"("time_s":1000000000.25,"source":"camera)"
      "\uFFFD"
      R"(","quality":"uncertain","reason":"glare","values":{"d32_mm":14.2,"class":"a\nb","bins":[1,null],"unknown":null}})");
}

TEST(RecordMessage, ReadsBackWhatWasWritten) {
  std::string text = example();
  mark_late(text);
  const RecordMessage read = read_record(text);
  EXPECT_EQ(read.sample.origin, Origin::late);
  EXPECT_THAT(names_of(read.columns), ::testing::ElementsAre("d32_mm", "class", "bins", "unknown"));
  RecordWriter writer(read.line);
  for (std::size_t i = 0; i < read.columns.size(); ++i) writer.add_column(read.columns[i].name, i);
  EXPECT_EQ(writer(read.sample, read.verdict, read.values), text);

  std::mt19937_64 random(3);
  for (int i = 0; i < 500; ++i) {
    const Cell number = std::bit_cast<double>(random());
    std::string replayed = writer({}, {}, {{0, number}});
    mark_late(replayed);
    ASSERT_EQ(read_record(replayed).values[0], number);
    ASSERT_EQ(read_record(replayed).sample.origin, Origin::replayed);
  }
}

TEST(RecordMessage, RefusesAnythingElse) {
  const auto changed = [](const std::string& from, const std::string& to) {
    return example().replace(example().find(from), from.size(), to);
  };
  for (const std::string& text :
       {std::string("[]"), example().substr(0, 80), changed("\"format\":1", "\"format\":2"),
        changed("uncertain", "fine"), changed(":12", ":-1"), changed("1000000000.25", "1e300"),
        changed("14.2", "{}"), changed("14.2", std::string(9999, '[') + std::string(9999, ']')),
        changed("glare", std::string(kMaxRecordBytes, 'x'))})
    EXPECT_THROW(read_record(text), std::runtime_error) << text.substr(0, 200);
}

TEST(UtcTime, NeedsAZone) {
  for (const char* text : {"2001-09-09T01:46:40Z", "2001-09-09 01:46:40.0000000Z",
                           "2001-09-08T22:16:40-03:30", "2001-09-09T03:46:40+0200"})
    EXPECT_EQ(unix_time_of(text), kBillennium) << text;
  EXPECT_EQ(unix_time_of("2001-09-09T01:46:40.5Z"), kBillennium + 0.5);
  for (const char* text : {"2001-09-09T01:46:40", "2001-02-30T01:46:40Z", "2001-09-09T25:46:40Z",
                           "2001-09-09T01:46:40+00:00x", "2001-09-09 01246:40.5+01:00", ""})
    EXPECT_EQ(unix_time_of(text), std::nullopt) << text;
}

TEST(Reading, TakesNumbersInTheirUsualForms) {
  for (const char* text :
       {"4.5", " +04.5\r\n", "\"4.5\"", R"({"value":4.5})", R"({"value":"4.5","quality":192})"}) {
    const Reading reading = read_reading(text);
    EXPECT_EQ(reading.value, 4.5) << text;
    EXPECT_EQ(reading.time_s, std::nullopt);
    EXPECT_EQ(reading.verdict.quality, Quality::good);
  }
  EXPECT_EQ(read_reading("true").value, 1);
  for (const char* text : {"null", "NaN", "-inf", R"({"value":null})"})
    EXPECT_EQ(read_reading(text).value, std::nullopt) << text;
}

TEST(Reading, FindsTimeAndQuality) {
  const Reading nested =
      read_reading(R"({"timestamp":1000000000500,"values":[{"v":1},{"v":2,"q":false,"a.b":3}]})",
                   {"values.1.a.b", "", "values.1.q"});
  EXPECT_EQ(nested.value, 3);
  EXPECT_EQ(nested.time_s, kBillennium + 0.5);
  EXPECT_EQ(nested.verdict.quality, Quality::bad);

  const Reading own = read_reading(example(), {"values.d32_mm"});
  EXPECT_EQ(own.time_s, kBillennium + 0.25);
  EXPECT_EQ(own.verdict.reason, "glare");
  EXPECT_EQ(read_reading(R"({"value":1,"quality":"Bad_NotConnected"})").verdict.quality, Quality::bad);
  EXPECT_EQ(read_reading(R"({"value":1,"quality":"stale"})").verdict.quality, Quality::uncertain);
}

TEST(Reading, RefusesWhatItCannotBeSureOf) {
  for (const std::string& text : std::vector<std::string>{
           "", "4,5", "4.5 bar", "{", R"({"v":1})", R"({"value":[1]})",
           R"({"value":1,"time":"2001-09-09T01:46:40"})", R"({"value":1,"time":null})",
           R"({"value":1,"time":-1e300})", R"({"value":1,"origin":"replayed"})",
           std::string(100'000, '[') + std::string(100'000, ']'), "1" + std::string(kMaxReadingBytes, ' ')})
    EXPECT_THROW(read_reading(text), std::runtime_error) << text.substr(0, 80);
  EXPECT_EQ(read_reading(R"({"value":1,"quality":"good","origin":"simulated"})").verdict.quality,
            Quality::uncertain);
  EXPECT_THROW(read_reading(R"({"value":1})", {.time = "at"}), std::runtime_error);
}

}  // namespace
}  // namespace oreflow::messages
