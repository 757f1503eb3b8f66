#include "harness.hpp"
#include "support/files.hpp"

namespace oreflow::fuzz {
namespace {

using Corpus = ::testing::TestWithParam<std::string>;

void replay(Target target, const std::filesystem::path& file) {
  SCOPED_TRACE(file.string());
  const std::string name = file.filename();
  try {
    const bool taken = target(testing::read_file(file));
    EXPECT_EQ(taken ? "good" : "bad", name.substr(0, name.find('-')));
  } catch (const Violation& violation) {
    ADD_FAILURE() << "it does not hold that " << violation.property;
  } catch (const std::exception& error) {
    ADD_FAILURE() << "no refusal: " << error.what();
  }
}

TEST_P(Corpus, GoodInputsAreTakenAndBadOnesRefused) {
  const std::filesystem::directory_iterator files(testing::source_directory() / "tests/fuzz/corpus" /
                                                  GetParam());
  EXPECT_NE(files, std::filesystem::directory_iterator());
  for (const auto& file : files) replay(targets().at(GetParam()), file);
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const auto& target : targets()) names.push_back(target.first);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Corpus, ::testing::ValuesIn(target_names()),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace oreflow::fuzz
