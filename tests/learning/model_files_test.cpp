// Model folders that were damaged or edited, with and without a checksum that fits.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "learning/feature_cache.hpp"
#include "learning/files.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;

class ModelFiles : public ProgramTest {
 protected:
  void SetUp() override {
    std::string table = "x,state\n";
    for (int row = 0; row < 20; ++row) table += fmt::format("{},{}\n", row * row, row < 10 ? "a" : "b");
    write("rows.csv", table);
    succeed("oreflow train table --input rows.csv --model model --set model.type=classify.lda");
    data_ =
        json::from_cbor(read("model/" + json::parse(read("model/model.json"))["data"].get<std::string>()));
  }

  void expect_refusal(const std::string& words, int status = 1) const {
    refuse("oreflow eval table --input rows.csv --model model", status, words);
  }
  void store(const std::string& bytes) const {
    const std::string name = "fitted-" + core::digest(bytes) + ".cbor";
    write("model/" + name, bytes);
    write("model/model.json", json{{"format", 1}, {"data", name}}.dump());
  }
  void edit(const std::string& pointer, const json& value) const {
    json data = data_;
    data[json::json_pointer(pointer)] = value;
    std::string bytes;
    json::to_cbor(data, bytes);
    store(bytes);
  }

  json data_;
};

TEST_F(ModelFiles, EndlessNestingAndLengthsAreRefused) {
  store(std::string(1'000'000, '\x81'));
  expect_refusal("nested too deeply");
  store(std::string(1'000'000, '\x7f'));
  expect_refusal("never writes");
  store("\x9b\x7f\xff\xff\xff\xff\xff\xff\xff");
  expect_refusal("cut short");
  write("model/model.json", "{\"format\": " + std::string(1'000'000, '['));
  expect_refusal("nested too deeply");
  std::filesystem::resize_file(folder_ / "model/model.json", 65 << 20);
  expect_refusal("past the limit of 64 MiB");
}

TEST_F(ModelFiles, PartsThatContradictEachOtherAreNamed) {
  edit("/trivial_answer", 3);
  expect_refusal("its trivial_answer");
  edit("/trivial_answer", "c");
  expect_refusal("its trivial_answer");
  edit("/task", "regression");
  expect_refusal("its classes");
  edit("/labels/0/1", nullptr);
  expect_refusal("its labels");
  edit("/window_s", -1);
  expect_refusal("its window_s");
  edit("/fitted", json::object());
  expect_refusal("its predictor");
  edit("/fitted/model/texts/output.classes/0", "c");
  expect_refusal("'c', which is none of its classes");
}

using FeatureCache = ProgramTest;

TEST_F(FeatureCache, AnEntryThatCannotBeRightIsAMiss) {
  setenv("XDG_CACHE_HOME", (folder_ / "cache").c_str(), 1);
  const auto survives = [](std::size_t samples, int quality) {
    core::write_cached("key",
                       {.samples = std::vector<Sample>(samples),
                        .tracks = {{"a.out", {{{"x"}}, {{nullptr, {static_cast<Quality>(quality)}}}}}}});
    return core::read_cached("key").has_value();
  };
  EXPECT_TRUE(survives(1, 2));
  EXPECT_FALSE(survives(2, 2));
  EXPECT_FALSE(survives(1, 9));
  unsetenv("XDG_CACHE_HOME");
}

}  // namespace
}  // namespace oreflow::testing
