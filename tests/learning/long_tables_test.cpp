// Tables that are longer than a search sees, or than a learner takes.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "learning/model.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class LongTables : public ProgramTest {
 protected:
  // No line parts the classes. Only every `step`th row has one.
  void write_rows(int rows, int step = 1) const {
    std::mt19937 random(2);
    std::normal_distribution<> draw;
    std::string table = "x,y,state\n";
    for (int row = 0; row < rows; ++row) {
      const double x = draw(random);
      const double y = draw(random);
      const char* state = x * y > 0 ? "same" : "opposite";
      table += fmt::format("{:.4f},{:.4f},{}\n", x, y, row % step == 0 ? state : "");
    }
    write("rows.csv", table);
  }
  void write_search(const std::string& types) const {
    write("search.yaml", R"(oreflow: 1
nodes:
  rows:  {type: source.table, uri: rows.csv}
  model: {type: classify.lda, in: rows}
learn: {search_rows: 200, search: {model.type: [)" +
                             types + "]}}");
  }
};

TEST_F(LongTables, TheWinnerOnASampleLearnsFromAllRowsAndIsScoredOnAll) {
  write_rows(12'000);
  write_search("classify.lda, classify.knn");
  const std::string printed = succeed("oreflow train search.yaml --model model --json --threads 1");
  EXPECT_EQ(succeed("oreflow eval search.yaml --json --threads 4"), printed);
  const json scores = json::parse(printed);
  EXPECT_EQ(scores["rows"], 12'000);
  EXPECT_GT(scores["accuracy"], 0.98);
  const core::Model model = core::load_model(folder_ / "model");
  EXPECT_EQ(model.fitted.at("model").numbers("rows").size(), 2 * 12'000);
  EXPECT_NEAR(model.labels.size(), 10'000, 2);
}

TEST_F(LongTables, TheSampleIsOfTheLabelledRows) {
  write_rows(12'000, 60);
  write_search("classify.lda, classify.knn");
  const json scores = json::parse(succeed("oreflow eval search.yaml --json"));
  EXPECT_EQ(scores["rows"], 200);
  EXPECT_EQ(scores["chosen"], json(std::vector<std::string>(5, "model.type=classify.knn")));
}

TEST_F(LongTables, AWinnerThatCannotTakeAllRowsGivesWay) {
  write_rows(11'000);
  write_search("classify.lda, classify.lssvm");
  const Outcome outcome = shell("oreflow eval search.yaml --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("classify.lssvm on 11000 rows may take minutes"));
  EXPECT_EQ(json::parse(outcome.out)["chosen"][0], "model.type=classify.lda");
}

// The folds' 7,200 rows are within the limit, and would take their time first.
TEST_F(LongTables, TrainRefusesTooManyRowsBeforeItFitsAny) {
  write_rows(9000);
  write_search("classify.lssvm");
  refuse("ulimit -t 8; oreflow train search.yaml --model model", 1, "at most 8000 rows, not 9000");
}

}  // namespace
}  // namespace oreflow::testing
