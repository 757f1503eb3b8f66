#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Plugins : public ::testing::Test {
 protected:
  Plugins() { unsetenv("OREFLOW_PROBE_LOADED"); }

  // A copy is another library to the loader, so its constructors run again.
  void install(const std::string& name, const std::string& from = "", const std::string& to = "") {
    fs::copy_file(fs::path(PROBE_DIRECTORY) / "probe.so", folder_ / (name + ".so"));
    std::string manifest = read_file(fs::path(PROBE_DIRECTORY) / "probe.manifest");
    write_file(folder_ / (name + ".manifest"), manifest.replace(manifest.find(from), from.size(), to));
  }
  core::Registry open() {
    return {{folder_.path()},
            [this](LogLevel /*level*/, const std::string& message) { log_.push_back(message); }};
  }
  static bool loaded() { return std::getenv("OREFLOW_PROBE_LOADED") != nullptr; }

  Scratch folder_;
  std::vector<std::string> log_;
};

TEST_F(Plugins, AreOpenedOnlyWhenUsed) {
  install("good");
  core::Registry registry = open();
  EXPECT_THAT(registry.names(kNodeInterface), ElementsAre("test.probe"));
  EXPECT_EQ(registry.entry(kNodeInterface, "test.probe").help, "Says \"42\"");
  EXPECT_FALSE(loaded());
  EXPECT_EQ(registry.node_type("test.probe")->create()->declared_columns().at(0)->info().name, "answer");
  EXPECT_TRUE(loaded());
}

TEST_F(Plugins, OfAnotherAbiAreRefusedBeforeTheyRun) {
  install("newer", "abi: ", "abi: 9");
  install("other", "libstdc++", "libc++");
  EXPECT_EQ(open().node_type("test.probe"), nullptr);
  EXPECT_FALSE(loaded());
  EXPECT_THAT(log_, ElementsAre(AllOf(HasSubstr("newer.so"), HasSubstr("ABI")),
                                AllOf(HasSubstr("other.so"), HasSubstr("libc++"))));
}

TEST_F(Plugins, ThatAreBadDoNotHideTheGood) {
  install("a_good");
  install("b_twin");
  write_file(folder_ / "c_stray.so", "not a library");
  install("d_corrupt", "test.probe", "test.corrupt");
  write_file(folder_ / "d_corrupt.so", "not a library");
  install("e_stale", "test.probe", "test.gone");
  core::Registry registry = open();
  EXPECT_THAT(log_, ElementsAre(HasSubstr("has that name already"), HasSubstr("no manifest")));
  EXPECT_THAT([&] { registry.node_type("test.corrupt"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("d_corrupt.so")));
  EXPECT_THAT([&] { registry.node_type("test.gone"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("lacks test.gone")));
  EXPECT_NE(registry.node_type("test.probe"), nullptr);
}

}  // namespace
}  // namespace oreflow::testing
