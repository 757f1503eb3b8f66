// YAML as people save, paste and type it.
#include <gmock/gmock.h>

#include <oreflow/yaml.hpp>

namespace oreflow {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

// What was read, or the error.
std::string reading_of(const std::string& text) try {
  std::vector<SettingError> errors;
  return parse_yaml(text, "f", errors).flow_text();
} catch (const SettingError& error) {
  return error.where.text() + ": " + error.what();
}

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text)
    for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8U : unit);
  return bytes;
}

TEST(Yaml, ReadsWhatHasOneMeaning) {
  for (const std::string& text : std::vector<std::string>{
           "a:\n  b: ö\n  c: [1, 2]", "\uFEFFa:\r\n  b: ö\r\n  c: [1, 2]\r\n", "a:\r  b: ö\r  c: [1, 2]\r",
           utf16(u"a:\r\n\tb: ö\r\n\tc: [1, 2]", false), utf16(u"a:\n  b: ö\n  c: [1, 2]\n", true),
           "a:\n\tb:\tö\t\n\tc:\n\t\t- 1\n\t\t- 2\n", "a:\n  b: ö\n\t\n\t# tabs alone\n  c: [1, 2]\n",
           "a:\n\u00A0\u00A0b:\u00A0ö\u00A0\n \u00A0c: [1,\u00A02]\n",
           "a:\n  b: \xE2\x80\xAAö\u200B\n\uFEFF  c: [1, 2]\n",
           "%YAML 1.2\n---\na: {b: !!str ö, c: [1, 2,],}\n...\n",
           "--- # first\n  a: {b: 'ö', c: [1, 2]}\n---\n",
           "# caf\xE9 in Windows-1252\n{\"a\":{\"b\":\"\\u00f6\",\"c\":[1,2]}}"})
    EXPECT_EQ(reading_of(text), "{a: {b: ö, c: [1, 2]}}") << text;
}

TEST(Yaml, LeavesAloneWhatOnlyLooksLikeASlip) {
  for (const auto& [text, read] : Cases{{"a: x\u00A0y", "{a: x\u00A0y}"},
                                        {"a: \"“x”\"", "{a: “x”}"},
                                        {"a: it’s", "{a: it’s}"},
                                        {"a: 'C:\\new'", "{a: C:\\new}"},
                                        {"{1: , 2: null, Cell 3: ~, b}", "{1: , 2: , Cell 3: , b: }"},
                                        {"1:\n2:", "{1: , 2: }"},
                                        {"a: |\n  x\n", "{a: x\n}"}})
    EXPECT_EQ(reading_of(text), read) << text;
}

TEST(Yaml, NamesAnyOtherSlipWhereItIs) {
  for (const auto& [text, error] : Cases{{"a:\n  b: 1\n\tc: 2", "f:3:1: .*not tabs"},
                                         {"```yaml\na: 1\n```", "f:1:1: .*remove the ```"},
                                         {"a: 1\nb: “x.csv”", "f:2:4: .*typographic quote"},
                                         {"a: caf\xE9", "f:1:4: .*UTF-8"},
                                         {std::string("a\0:\0", 4), "f: not a text file"},
                                         {"a: {b: 0,5}", "f:1:10: .*decimal point"},
                                         {"a: {b: 0,5, c: 1}", "f:1:10: .*decimal point"},
                                         {"a: {b:5}", "f:1:5: .*space after the colon"},
                                         {"a: {b = 5}", "f:1:5: .*name: value"},
                                         {"a: {help: size, in mm}", "f:1:17: .*needs quotes"},
                                         {"a:1\nb: 2", "f:2:2: .*no space after it"},
                                         {"a: 1\n  b: 2", "f:2:4: .*indentation"},
                                         {"a: 1\nb: \"x\nc: 2\n", "f:2:1: .*quote is not closed"},
                                         {"a: 1\nb: {c: 1\n", "f:2:4: .*is not closed"},
                                         {"a: {c: 1\nb: {c: 1}\n", "f:1:4: .*is not closed"},
                                         {"{a: 1},", "f:1:7: .*outside any map"},
                                         {"a: \"C:\\new\\tables\"", "f:1:4: .*paths with /"},
                                         {"a: \"cell\\froth\"", "f:1:4: .*paths with /"},
                                         {"a: \"C:\\Users\\operator\"", "f:1:.*paths with /"},
                                         {"a: -\nb: 1", "f:1:4: .*put quotes"},
                                         {"a: *.jpg", "f:1:4: .*put quotes"},
                                         {"a: &x", "f:1:4: .*put quotes"},
                                         {"a: !include x", "f:1:4: tags are not read"},
                                         {"a: {b: ${c}}", "f:1:9: .*put quotes around \\$"},
                                         {"a: 1\n---\nb: 2", "f:3:1: .*one document"}})
    EXPECT_THAT(reading_of(text), ::testing::ContainsRegex("^" + error)) << text;
}

TEST(Yaml, ANumberHasOneSign) {
  double number = 0;
  read(Setting::scalar("+5"), number);
  EXPECT_EQ(number, 5);
  EXPECT_THROW(read(Setting::scalar("+-5"), number), SettingError);
}

}  // namespace
}  // namespace oreflow
