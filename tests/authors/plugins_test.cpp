// What a plugin's author does, against an installation that has been moved.
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using PluginAuthor = ProgramTest;

const std::string kInstall = "cmake --install " BUILD_DIRECTORY
                             " --prefix first >&2; mv first 'my prefix'; PATH=\"$PWD/my prefix/bin:$PATH\"\n";

TEST_F(PluginAuthor, StartsFromTheTemplate) {
  const auto rows = csv_rows(succeed(kInstall + R"(
    oreflow new-plugin Froth-Tools >&2; cd Froth-Tools
    (($(wc -l <glare.cpp) <= 30))
    { cmake -B build && cmake --build build && ctest --test-dir build --tests-regex 'glare|contract' | grep '0 tests failed out of 2' && cmake --install build; } >&2
    grep -q 'my prefix/include' build/CMakeFiles/*/flags.make
    oreflow run graph.yaml)"));
  ASSERT_EQ(rows.size(), 20);
  EXPECT_GT(std::stod(rows[0].at("burnt_share")), 0);
  refuse("oreflow new-plugin Froth-Tools", 1, "exists already");
}

TEST_F(PluginAuthor, BuildsTheExampleWithGccAndClang) {
  succeed(kInstall + R"(
    for compiler in g++ clang++; do
      cp -r "$SOURCE/examples/plugin" $compiler
      (cd $compiler; export CXX=$compiler; sed -n '/^```sh/,/^```/{/```/!p}' README.md | bash -e >out)
    done)");
  for (const std::string compiler : {"g++", "clang++"}) {
    EXPECT_THAT(read(compiler + "/out"),
                AllOf(HasSubstr("acme.glint_spacing: ok"), HasSubstr("acme.glints: ok"),
                      HasSubstr("threads, save and load"), HasSubstr(",class,confidence,glint_spacing_px")));
    EXPECT_FALSE(std::filesystem::is_empty(folder_ / (compiler + "/pictures")));
  }
}

TEST_F(PluginAuthor, AnInstallationNeedsNothingOfTheCheckout) {
  succeed(kInstall + "BUILD=" BUILD_DIRECTORY R"sh(
    LD_DEBUG=libs oreflow run monitor --input 'sim:froth?frames=2' --set bubbles.type=segment.neural 2>log >table.csv
    grep -q 'calling init: .*my prefix/.*libopenvino' log
    test -z "$(grep -F -e "$SOURCE" -e "$BUILD" log; find 'my prefix' -type l)"
    man -l 'my prefix/share/man/man1/oreflow.1' >manual)sh");
  EXPECT_EQ(csv_rows(read("table.csv")).size(), 2);
  EXPECT_THAT(read("manual"), AllOf(HasSubstr("new-plugin"), HasSubstr("--threads N")));
}

TEST_F(PluginAuthor, HearsWhichClauseEachNodeBreaks) {
  const std::string check = "oreflow check --plugin " FAULTY_DIRECTORY "/faulty.so";
  const Outcome outcome = shell(check);
  EXPECT_EQ(outcome.status, 1);
  for (const char* finding :
       {"faulty.crashes: FAILED: it crashes (Segmentation fault) on a frame of 1x1",
        "faulty.scribbles: FAILED: it writes to its input's pixels",
        "faulty.remembers: FAILED: a clip's results depend on the clip before",
        "faulty.races: FAILED: its operator() is const, but calls on several threads",
        "faulty.forgets: FAILED: a loaded instance answers otherwise", "faulty.fussy: not run: "})
    EXPECT_THAT(outcome.out, HasSubstr(finding));
  EXPECT_THAT(shell(check + " --set faulty.fussy:level=3").out, HasSubstr("faulty.fussy: ok"));
}

TEST_F(PluginAuthor, GetsOneLineForALibraryThatWillNotDo) {
  succeed(R"(
    for name in old lacking foreign unlisted twin; do mkdir $name; cp )" FAULTY_DIRECTORY
          R"(/faulty.* $name; done
    sed -i 's/^abi: .*/abi: 0/' old/faulty.manifest
    echo 'void gone(void); void use(void) { gone(); }' | cc -shared -fPIC -xc - -o lacking/faulty.so
    echo 'int other;' | cc -shared -fPIC -xc - -o foreign/faulty.so
    rm unlisted/faulty.manifest
    sed -i 's/faulty.races/features.colour/' twin/faulty.manifest)");
  for (const auto& [name, words] : std::map<std::string, std::string>{{"old", "built for ABI 0"},
                                                                      {"lacking", "undefined symbol: gone"},
                                                                      {"foreign", "it is no oreflow plugin"},
                                                                      {"unlisted", "it has no manifest"},
                                                                      {"twin", "has that name already"}}) {
    const Outcome outcome = shell("oreflow check --plugin " + name + "/faulty.so");
    EXPECT_EQ(outcome.status, 1) << name;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(words), HasSubstr(name + "/faulty.so")));
    EXPECT_EQ(outcome.err.find('\n'), outcome.err.size() - 1) << outcome.err;
  }
}

TEST_F(PluginAuthor, TheProductsOwnNodesKeepTheContract) {
  for (const std::string plugin :
       {"features", "appearance", "segmenters", "filters", "classifiers", "regressors", "selectors"}) {
    const Outcome outcome = shell("oreflow check --plugin " BUILD_DIRECTORY "/lib/oreflow/" + plugin + ".so");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr(": ok: "));
  }
}

TEST_F(PluginAuthor, AChangedHeaderNeedsANewAbiVersion) {
  succeed(
      "mkdir scripts; cp -r $SOURCE/sdk .; cp $SOURCE/scripts/abi scripts; echo '// why' "
      ">>sdk/include/oreflow/frame.hpp; scripts/abi check");
  succeed("sed -i 's/  double area_;/  float area_;/' sdk/include/oreflow/frame.hpp");
  refuse("scripts/abi check", 1, "frame.hpp");
  refuse("scripts/abi record", 1, "raise OREFLOW_ABI_VERSION");
  succeed(
      "sed -i 's/define OREFLOW_ABI_VERSION .*/&0/' sdk/include/oreflow/plugin.hpp; scripts/abi record; "
      "scripts/abi check");
}

}  // namespace
}  // namespace oreflow::testing
