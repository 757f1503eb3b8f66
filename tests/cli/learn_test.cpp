#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

class Learning : public ProgramTest {
 protected:
  Learning() {
    write("rows.yaml", R"(oreflow: 1
params: {input: rows.csv}
nodes:
  rows:  {type: source.table, uri: $input}
  model: {type: classify.lda, in: rows}
  table: {type: sink.table, in: model})");
    write("frames.yaml", R"(oreflow: 1
params: {input: "sim:froth?states=antimony&clips=12&frames=3&width=160&height=120&size=20"}
nodes:
  camera:  {type: source.frames, uri: $input}
  colour:  {type: features.colour, in: camera}
  texture: {type: features.glcm, in: camera}
  model:   {type: classify.lda, in: [colour, texture]}
  table:   {type: sink.table, in: model})");
  }

  json scores(const std::string& arguments) const {
    return json::parse(succeed("oreflow eval --json " + arguments));
  }
  double noise() { return std::normal_distribution<>()(random_); }

  // Folders of flat grey pictures: class/clip/frame, two frames a clip.
  void write_frames(const std::map<std::string, std::vector<int>>& greys_by_class) {
    for (const auto& [name, greys] : greys_by_class)
      for (std::size_t i = 0; i < 2 * greys.size(); ++i)
        write(fmt::format("in/{}/{}{}/{}.pgm", name, name, i / 2, i % 2),
              "P5 8 8 255\n" + std::string(64, static_cast<char>(greys[i / 2] + i % 2)));
  }

  std::mt19937 random_{5};
};

TEST_F(Learning, SelectionInsideTheFoldsFindsNothingInNoise) {
  // Chosen on all rows, the best ten of 600 noise columns would score about 90%.
  std::string table = "state";
  for (int column = 0; column < 600; ++column) table += fmt::format(",f{}", column);
  for (int row = 0; row < 60; ++row) {
    table += row < 30 ? "\na" : "\nb";
    for (int column = 0; column < 600; ++column) table += fmt::format(",{:.3f}", noise());
  }
  write("rows.csv", table);
  write("select.yaml",
        "oreflow: 1\ninclude: rows.yaml\nnodes: {best: {type: select.mrmr, in: rows, keep: 10}, model: {in: "
        "best}}");
  EXPECT_LT(scores("select.yaml")["accuracy"], 0.7);
}

TEST_F(Learning, FoldsByClipAreNotFooledByNearCopies) {
  // Each clip has a value of its own, and neighbouring values belong to different classes.
  std::string table = "clip,x,state\n";
  for (int row = 0; row < 200; ++row)
    table += fmt::format("c{},{},{}\n", row / 10, std::floor(row / 10.0) + noise() / 100,
                         row / 10 % 2 == 0 ? "a" : "b");
  write("rows.csv", table);
  const json result = scores("rows.yaml --set model.type=classify.knn");
  EXPECT_EQ(result["method"], "5 folds by clip");
  EXPECT_LE(result["accuracy"], 0.5);
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("no better than the majority class"));
}

TEST_F(Learning, ASearchPicksTheModelThatFitsAndRunUsesIt) {
  std::string table = "no,x,y,flat,blank,state\n";
  for (int row = 0; row < 200; ++row) {
    const double x = noise();
    const double y = noise();
    table += fmt::format("{},{},{},1,,{}\n", row + 1, x, y, x * y > 0 ? "same" : "opposite");
  }
  write("rows.csv", table);
  write("search.yaml",
        "oreflow: 1\ninclude: rows.yaml\nlearn: {search: [{model.type: classify.lda}, {model.type: "
        "classify.svm, model.c: [1, 10]}]}");
  const json ranked = scores("rows.yaml search.yaml");
  EXPECT_EQ(ranked["graph"], "search");
  EXPECT_GT(ranked["accuracy"], 0.9);
  EXPECT_LT(ranked["graphs"][1]["accuracy"], 0.7);
  EXPECT_THAT(ranked["warnings"].dump(),
              ::testing::AllOf(HasSubstr("'flat' is constant"), HasSubstr("'blank'")));
  EXPECT_EQ(succeed("oreflow eval search.yaml --json --threads 1"),
            succeed("oreflow eval search.yaml --json --threads 8"));

  succeed("oreflow train search.yaml --model model");
  write("new.csv", "y,x\n1,1\n1,-1\n50,50\n");
  const auto rows =
      csv_rows(succeed("oreflow run search.yaml --model model --input new.csv | cut -d, -f4,6- | sed "
                       "'s/,.*,\\(.*,.*\\)/,\\1/'"));
  EXPECT_EQ(rows.at(0).at("class"), "same");
  EXPECT_EQ(rows.at(1).at("class"), "opposite");
  EXPECT_EQ(rows.at(1).at("quality"), "good");
  EXPECT_EQ(rows.at(2).at("quality"), "uncertain");
}

TEST_F(Learning, CompositesWithALagAreAveragedAndTheWindowIsAppliedLive) {
  // Ash is 10 + 2 × the mean of x over the hour that ended 20 minutes before its stamp.
  std::string features = "time,x\n";
  std::string sheet = "Laboratory report\n\nDate;Time;Ash (%)\n";
  for (int hour = 0; hour < 40; ++hour) {
    const double level = noise();
    for (int i = 0; i < 6; ++i)
      features += fmt::format("2026-03-{} {:02}:{}0:00,{}\n", 14 + hour / 24, hour % 24, i,
                              level + (i % 2 == 0 ? 3 : -3));
    std::string ash = fmt::format("{:.4f}", 10 + 2 * level);
    sheet += fmt::format("{}.03.2026;{:02}:20;{}\n", 14 + (hour + 1) / 24, (hour + 1) % 24,
                         ash.replace(ash.find('.'), 1, ","));
  }
  write("rows.csv", features);
  write("lab.csv", sheet);
  const std::string arguments = "rows.yaml --set model.type=regress.ridge --labels lab.csv";
  const json result = scores(arguments + " --lag 20min");
  EXPECT_EQ(result["rows"], 40);
  EXPECT_EQ(result["method"], "5 folds blocked in time");
  EXPECT_GT(result["r2"], 0.99);
  EXPECT_GT(result["rivals"]["last assay"]["rmse"], 1);
  EXPECT_LT(scores(arguments)["r2"], 0.95);

  succeed("oreflow train " + arguments + " --lag 20min --model model");
  EXPECT_GT(scores("rows.yaml --labels lab.csv --model model")["r2"], 0.99) << "the lag is the model's";
  write("new.csv", "time,x\n2026-04-20 00:00:00,4\n2026-04-20 00:30:00,-2\n2026-04-20 01:00:00,9\n");
  const auto rows = csv_rows(succeed("oreflow run rows.yaml --model model --input new.csv"));
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1].at("estimate"), "");
  EXPECT_EQ(rows[1].at("quality"), "uncertain");
  EXPECT_THAT(rows[1].at("reason"), HasSubstr("the first window of 3600 s is not yet full"));
  EXPECT_NEAR(std::stod(rows[2].at("estimate")), 12, 0.1);
  EXPECT_EQ(rows[2].at("quality"), "good");
}

TEST_F(Learning, ARowWithTheStampOfAnAssayIsThatAssays) {
  std::string features = "time,x\n";
  std::string sheet = "frame,time,ash\n";
  for (int hour = 0; hour < 20; ++hour) {
    const double level = noise();
    features += fmt::format("2026-03-14 {:02}:00:00,{}\n", hour, level);
    sheet += fmt::format("{},2026-03-14 {:02}:00:00,{}\n", 100 + hour, hour, 10 + level);
  }
  write("rows.csv", features);
  write("lab.csv", sheet);
  succeed("oreflow train rows.yaml --set model.type=regress.ridge --labels lab.csv --model model");
  EXPECT_GT(json::parse(read("model/model.json"))["scores"]["r2"], 0.98);
  EXPECT_EQ(csv_rows(succeed("oreflow run rows.yaml --model model")).size(), 20);
}

TEST_F(Learning, AValueRepeatedUntilTheNextAssayIsOneAssay) {
  std::string table = "time,x,silica\n";
  for (int hour = 0; hour < 20; ++hour) {
    const double level = noise();
    for (int i = 0; i < 6; ++i)
      table += fmt::format("2026-03-14 {:02}:{}0:00,{},{}\n", hour, i, level + noise(), level);
  }
  write("rows.csv", table);
  EXPECT_EQ(scores("rows.yaml --set model.type=regress.ridge --target Silica")["rows"], 20);
}

TEST_F(Learning, TakesLabelsFromFoldersOrFromASheetAndCountsWhatItLeavesOut) {
  write_frames({{"dark", {20, 24, 28, 32}}, {"pale", {100, 104, 108, 112}}, {"unlabelled", {60}}});
  write("in/dark/dark0/2.png", "");
  const json folders = scores("frames.yaml --input in --report report.html");
  EXPECT_EQ(folders["accuracy"], 1);
  EXPECT_EQ(folders["rows"], 16);
  EXPECT_EQ(folders["left_out"]["unlabelled, so not scored"], 2);
  EXPECT_THAT(folders["left_out"].dump(), HasSubstr("2.png"));
  EXPECT_THAT(read("report.html"), HasSubstr("<svg"));

  write("clips.csv",
        "Clip,Ash\nDARK0,2\ndark1,2.4\ndark\\dark2,2.8\nC:/froth/in/pale/pale0,10\npale1,10.4\npale2,\n");
  const json clips = scores("frames.yaml --input in --labels clips.csv --set model.type=regress.ridge");
  EXPECT_EQ(clips["rows"], 10);
  EXPECT_GT(clips["r2"], 0.95);

  write("files.csv", "shade,file\ndark,0.pgm\n");
  refuse("oreflow eval frames.yaml --input in --labels files.csv", 1,
         "could be dark/dark0/0.pgm or dark/dark1/0.pgm");
  write("paths.csv", "name,path,ash\n0.pgm,dark0/0.pgm,1\n0.pgm,dark1/0.pgm,2\n0.pgm,pale0/0.pgm,9\n");
  EXPECT_EQ(
      scores("frames.yaml --input in --labels paths.csv --target ash --set model.type=regress.ridge")["rows"],
      3);
  write("other.csv", "clip,ash\nwest,1\neast,2\n");
  refuse("oreflow eval frames.yaml --input in --labels other.csv", 1, "match no frames");
  write("bare.csv", "file,ash\n0.pgm,1\n");
  refuse("oreflow eval frames.yaml --input in --labels bare.csv", 1, "bare.csv:2: '0.pgm' could be");
  write("dates.csv", "time,ash\n03/04/2026 10:00,1\n03/04/2026 11:00,2\n");
  refuse("oreflow eval frames.yaml --input in --labels dates.csv", 1, "03/04/2026");
}

TEST_F(Learning, ASheetMayLabelPartsOfEachClipByFrameOrBySeconds) {
  write_frames({{"dark", {20, 20, 20}}, {"pale", {100, 100, 100}}});
  std::string frames = "clip,frame,state\n";
  std::string seconds = "clip,start,end,state\n";
  for (const std::string shade : {"dark", "pale"}) {
    for (int clip = 0; clip < 3; ++clip) {
      frames += fmt::format("{0}{1},0,{0}\n{0}{1},1,{0}\n", shade, clip);
      seconds += fmt::format("{0}{1},1,2,{0}\n", shade, clip);
    }
  }
  write("frames.csv", frames);
  write("seconds.csv", seconds);
  const json by_frame = scores("frames.yaml --input in --labels frames.csv");
  EXPECT_EQ(by_frame["rows"], 12);
  EXPECT_EQ(by_frame["accuracy"], 1);
  EXPECT_EQ(scores("frames.yaml --input in --labels seconds.csv --set camera.fps=1")["rows"], 6);
  write("twice.csv", "frame,state\n0,dark\n0,pale\n");
  refuse("oreflow eval frames.yaml --input in --labels twice.csv", 1, "gives the same frames another state");
}

TEST_F(Learning, ASavedModelIsScoredOnOneOfItsClassesButNotOnNoneOfThem) {
  write_frames({{"dark", {20, 24, 28}}, {"pale", {100, 104, 108}}});
  succeed("oreflow train frames.yaml --input in --model model; mkdir other; cp -r in/pale other/white");
  EXPECT_EQ(scores("frames.yaml --input in/pale --model model")["confusion"][0][0], 6);
  EXPECT_EQ(scores("frames.yaml --input in/dark/dark1/0.pgm --model model")["accuracy"], 1);
  refuse("oreflow eval frames.yaml --input other --model model", 1, "it learned dark, pale, not white");
}

TEST_F(Learning, TheMajorityRivalScoresTheShareOfTheCommonestClass) {
  write_frames({{"dark", {20, 24, 28}}, {"grey", {60, 64, 68, 72}}, {"pale", {100, 104, 108}}});
  EXPECT_EQ(scores("frames.yaml --input in")["rivals"]["majority class"]["accuracy"], 0.4);
}

TEST_F(Learning, AGraphThatEstimatesTakesWholeNumbersAsNumbers) {
  write_frames({{"1", {20, 24, 28}}, {"2", {100, 104, 108}}});
  write("either.yaml",
        "oreflow: 1\ninclude: frames.yaml\nlearn: {search: {model.type: [regress.ridge, classify.lda]}}");
  write("grades.csv", "folder,grade\n1,1\n2,2\n");
  EXPECT_GT(scores("either.yaml --input in --labels grades.csv").value("r2", 0.0), 0.9);
  EXPECT_GT(scores("either.yaml --input in").value("r2", 0.0), 0.9);
  EXPECT_EQ(scores("either.yaml --input in --task classify")["accuracy"], 1);
}

TEST_F(Learning, NamesWhatIsWrongWithTheData) {
  write_frames({{"dark", {20, 24, 28}}});
  refuse("oreflow train frames.yaml --input in --model model", 1, "only one class, 'dark'");
  write_frames({{"pale", {100}}});
  refuse("oreflow train frames.yaml --input in --model model", 1, "class 'pale' has too few clips");
  write("rows.csv", "x,state\n1,a\n1,a\n1,b\n1,b\n");
  refuse("oreflow train rows.yaml --model model", 1, "column 'x' is constant");
  refuse("oreflow train rows.yaml --model model --target stat", 2, "did you mean 'state'");
  refuse("oreflow train monitor --model model", 2, "classifier or regressor");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "model"));
}

TEST_F(Learning, MeasuresOnceUntilFeaturesOrFramesChange) {
  write_frames({{"dark", {20, 24}}, {"pale", {100, 104}}});
  const auto measures = [&](const std::string& more) {
    const Outcome outcome = shell("oreflow eval frames.yaml --input in " + more);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err.find("features.glcm") != std::string::npos;
  };
  EXPECT_TRUE(measures(""));
  EXPECT_FALSE(measures("--set model.type=classify.knn"));
  EXPECT_TRUE(measures("--set texture.levels=8"));
  write_frames({{"dark", {21}}});
  EXPECT_TRUE(measures(""));
}

TEST_F(Learning, AnotherChoiceOfColumnsMeasuresNothingAgain) {
  write_frames({{"dark", {20, 24}}, {"pale", {100, 104}}});
  write("in/dark/dark0/2.png", "");
  write("some.yaml",
        "oreflow: 1\ninclude: frames.yaml\nnodes: {some: {type: select.columns, in: [colour, texture], "
        "keep: [red], prefix: my_}, model: {in: some}}");
  EXPECT_THAT(shell("oreflow eval some.yaml --input in").err, Not(HasSubstr("from the cache")));
  const Outcome outcome =
      shell("oreflow train some.yaml --input in --set 'some.keep=[blue, green]' --model model --json");
  EXPECT_THAT(outcome.err, HasSubstr("from the cache"));
  EXPECT_THAT(json::parse(outcome.out)["left_out"].dump(), HasSubstr("2.png"));
  EXPECT_EQ(json::parse(read("model/model.json"))["training_range"],
            json::parse(R"({"my_blue": [20, 105], "my_green": [20, 105]})"));
}

TEST_F(Learning, AModelServesOnlyTheGraphThatMadeItAndSurvivesAFailedTraining) {
  succeed("oreflow train frames.yaml --model model; echo mine > model/notes.txt");
  const std::string answers = succeed("oreflow run frames.yaml --model model");
  refuse("oreflow run frames.yaml --model model --set texture.levels=8", 2,
         "texture.levels = 16, but here it is 8");
  refuse("oreflow run grade --model model", 2, "from another graph, 'frames'");
  EXPECT_THAT(scores("frames.yaml --model model")["warnings"].dump(), HasSubstr("flatter"));

  refuse(
      "ulimit -f 1; oreflow train frames.yaml --model model --set model.type=classify.knn 2>&1 | tail -n 1 "
      ">&2",
      1, "File too large");
  EXPECT_EQ(succeed("oreflow run frames.yaml --model model"), answers);
  succeed("mkdir elsewhere; cd elsewhere; oreflow train --refit --model ../model");
  EXPECT_EQ(succeed("oreflow run frames.yaml --model model"), answers);
  EXPECT_EQ(read("model/notes.txt"), "mine\n");

  refuse("truncate -s -1 model/fitted-*; oreflow run frames.yaml --model model", 1, "is corrupt");
  refuse("oreflow run frames.yaml --model elsewhere", 1, "is not a model");
}

TEST_F(Learning, TheTableGraphTellsClassesFromNumbers) {
  std::string table = "x,quality,ash\n";
  for (int row = 0; row < 90; ++row) {
    const double x = row % 3 + noise() / 10;
    table += fmt::format("{},{},{}\n", x, row % 3, 8 + 2 * x);
  }
  write("rows.csv", table);
  EXPECT_EQ(scores("table --input rows.csv --target quality")["accuracy"], 1);
  EXPECT_GT(scores("table --input rows.csv --target ash")["r2"], 0.999);
}

TEST_F(Learning, GradeAndTableReachTheirScoresOnRealData) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_GE(scores("table --input $DATA/tables/eight-states.csv")["accuracy"], 0.9);
  EXPECT_GE(scores("grade --input $DATA/grades")["accuracy"], 0.94);
}

TEST_F(Learning, ASearchOverAFeatureSettingIsStoredWithTheModel) {
  write("search.yaml", "oreflow: 1\ninclude: frames.yaml\nlearn: {search: {texture.levels: [4, 32]}}");
  succeed("oreflow train search.yaml --model model");
  EXPECT_THAT(json::parse(read("model/model.json"))["choice"].dump(), HasSubstr("texture.levels="));
  EXPECT_THAT(succeed("oreflow run search.yaml --model model"),
              ::testing::AllOf(HasSubstr("overdose,"), Not(HasSubstr(",bad,"))));
}

}  // namespace
}  // namespace oreflow::testing
