#include <gmock/gmock.h>

#include <cmath>
#include <oreflow/testing.hpp>
#include <random>

namespace oreflow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

Harness alarm(const std::string& type, const std::string& params) {
  return Harness(type, "{" + params + "}",
                 Setup{.node_name = "warn", .input_columns = {{"speed"}, {"class", "", ColumnKind::text}}});
}

// One sample a second. Gives the column as digits, with a dash where it is empty.
std::string states(Harness& node, const std::vector<Cell>& cells, const std::string& qualities = "") {
  std::string found;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    node.sample.time_s = 1.7e9 + static_cast<double>(node.sample.sequence);
    node.verdict = {};
    if (i < qualities.size() && qualities[i] != 'g')
      node.verdict.lower(qualities[i] == 'b' ? Quality::bad : Quality::uncertain, "dark");
    const std::optional<double> state = node(Record{{0, cells[i]}, {1, cells[i]}})["warn"].number();
    found += state ? std::to_string(std::lround(*state)) : "-";
    EXPECT_EQ(node.host.raised.size(), state.value_or(0));
  }
  return found;
}

TEST(LimitAlarm, WaitsForItsDelaysAndItsHysteresis) {
  Harness node =
      alarm("alarm.limit",
            "column: speed, low: 5, hysteresis: 2, on_delay_s: 2, off_delay_s: 1, message: No overflow");
  EXPECT_EQ(states(node, {NAN, 9, 4, 4, 5, 4, 4, 3}), "-0000001");
  EXPECT_THAT(node.host.raised, ElementsAre(Pair("speed", "No overflow (speed is 3, below 5)")));
  ++node.sample.clip;
  EXPECT_EQ(states(node, {6, 6, 6, 7, 6, 7, 7}), "1111110");
}

TEST(LimitAlarm, OnlyTheLimitThatWasCrossedHasABand) {
  Harness node =
      alarm("alarm.limit", "column: speed, low: 0, high: 10, hysteresis: 3, on_delay_s: 0, off_delay_s: 0");
  EXPECT_EQ(states(node, {10, 11, 8, 1, -1, 2, 9, 11, -1, 3}), "0110110110");
}

TEST(LimitAlarm, UnknownValuesNeitherRaiseNorClear) {
  Harness node = alarm("alarm.limit", "column: speed, high: 5, on_delay_s: 1, off_delay_s: 1");
  EXPECT_EQ(states(node, {0, 9, 9, 9, 9, NAN, 9, 0, 0, NAN, 0, 0}, "gbbbgggbbggu"), "000000111110");
}

// The rule put another way: it looks back over the samples, where the node keeps a running sum.
TEST(LimitAlarm, ChangesExactlyWhenTheKnownSamplesSayItShould) {
  std::mt19937 random(1);
  int changes = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const std::size_t on = random() % 5;
    const std::size_t off = random() % 5;
    const int band = static_cast<int>(random() % 3);
    Harness node = alarm("alarm.limit", "column: speed, high: 5, hysteresis: " + std::to_string(band) +
                                            ", on_delay_s: " + std::to_string(on) +
                                            ", off_delay_s: " + std::to_string(off));
    std::vector<int> known;
    bool raised = false;
    int value = 5;
    for (int i = 0; i < 200; ++i) {
      value = std::clamp(value + static_cast<int>(random() % 3) - 1, 1, 9);
      const char kind = "ggggube"[random() % 7];
      if (kind != 'b' && kind != 'e') {
        known.push_back(value);
        const auto needed = static_cast<std::ptrdiff_t>(1 + (raised ? off : on));
        if (std::ssize(known) >= needed && std::all_of(known.end() - needed, known.end(), [&](int past) {
              return raised ? past <= 5 - band : past > 5;
            })) {
          raised = !raised;
          ++changes;
        }
      }
      const std::string expected = known.empty() ? "-" : std::to_string(static_cast<int>(raised));
      ASSERT_EQ(states(node, {kind == 'e' ? Cell() : Cell(value)}, {kind}), expected) << trial << " " << i;
    }
  }
  EXPECT_GT(changes, 1000);
}

TEST(LimitAlarm, RefusesWhatCannotWork) {
  for (const auto& wrong :
       std::map<std::string, std::string>{{"column: speed", "give high, low or both"},
                                          {"column: class, high: 1", "is a text column"},
                                          {"column: sped, high: 1", "did you mean"},
                                          {"column: speed, high: 1, low: 2", "below high"},
                                          {"column: speed, high: 2, low: 1, hysteresis: 1", "never clear"}})
    EXPECT_THAT([&] { alarm("alarm.limit", wrong.first); },
                ThrowsMessage<SettingError>(HasSubstr(wrong.second)));
  Harness untimed = alarm("alarm.limit", "column: speed, high: 1");
  const Record record{{0, 2}};
  EXPECT_THAT([&] { untimed(record); }, ThrowsMessage<std::runtime_error>(HasSubstr("fps")));
}

TEST(StateAlarm, RaisesOnListedValuesOrOnAllOthers) {
  const std::vector<Cell> classes{
      std::string("normal"), std::string("dry"), {}, std::string("wet"), std::string("normal")};
  Harness listed = alarm("alarm.state", "is: [dry], on_delay_s: 0, off_delay_s: 0");
  EXPECT_EQ(states(listed, classes), "01100");
  Harness others = alarm("alarm.state", "is_not: normal, on_delay_s: 0, off_delay_s: 0");
  EXPECT_EQ(states(others, classes), "01110");
}

TEST(QualityAlarm, RaisesWhenTheInputIsBadForTooLongAndIsItselfGood) {
  const std::vector<Cell> nothing(9);
  Harness bad = alarm("alarm.quality", "on_delay_s: 2, off_delay_s: 1");
  EXPECT_EQ(states(bad, nothing, "bbubbbgbb"), "000001111");
  EXPECT_THAT(bad.host.raised, ElementsAre(Pair("quality", "quality is bad: dark")));
  EXPECT_EQ(bad(Record{}).verdict.quality, Quality::good);
  Harness uncertain = alarm("alarm.quality", "level: uncertain, on_delay_s: 2, off_delay_s: 1");
  EXPECT_EQ(states(uncertain, nothing, "bbubbbggg"), "001111100");
}

}  // namespace
}  // namespace oreflow::testing
