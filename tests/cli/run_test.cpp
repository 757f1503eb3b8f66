#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Running = ProgramTest;

const std::string kSmall = "'sim:froth?width=320&height=240&size=25&frames=6'";

TEST_F(Running, MonitorFindsTheSimulatedMotionAndTimesEachNode) {
  const Outcome outcome = shell(
      "oreflow run monitor --input 'sim:froth?frames=5&speed=6&direction=0&shear=0&vary=0' --set "
      "mm_per_px=0.5");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, StartsWith("frame,time,source,quality,reason,"));
  EXPECT_THAT(outcome.err, ::testing::AllOf(HasSubstr("5 good"), HasSubstr("segment.watershed")));
  const auto rows = csv_rows(outcome.out);
  ASSERT_EQ(rows.size(), 5);
  EXPECT_EQ(rows[0].at("shift_x_px"), "");
  for (const char* column :
       {"bubble_count", "d10_px", "d50_px", "d90_px", "d32_px", "shift_x_px", "shift_y_px", "speed_px_s",
        "direction_deg", "stability", "red", "green", "blue", "energy", "entropy", "inertia", "correlation"})
    EXPECT_NE(rows[4].at(column), "") << column;
  EXPECT_NEAR(std::stod(rows[4].at("speed_mm_s")), 6 * 25 * 0.5, 8);
  EXPECT_NEAR(std::stod(rows[4].at("d32_mm")), std::stod(rows[4].at("d32_px")) / 2, 1e-6);
}

TEST_F(Running, GivesTheSameBytesOnAnyThreads) {
  std::vector<std::string> inputs{"'sim:froth?width=320&height=240&frames=12&clips=2'"};
  if (std::filesystem::exists(shared_data()))
    inputs.insert(inputs.end(), {"$DATA/grades/low", "$DATA/video/porthole.mp4"});
  for (const std::string& input : inputs) {
    const std::string one = succeed("oreflow run monitor --threads 1 --input " + input);
    EXPECT_GT(std::ranges::count(one, '\n'), 24);
    for (const std::string threads : {"2", "8"})
      EXPECT_TRUE(succeed(fmt::format("oreflow run monitor --threads {} --input {}", threads, input)) == one)
          << input;
  }
}

TEST_F(Running, SegmentKeepsSubFoldersAndABadFileCostsOneRow) {
  succeed("oreflow run monitor --input " + kSmall +
          " --set overlay=frames --set overlay.in=scale\n"
          "mkdir -p in/célula; n=0; for f in $(find frames -name '*.jpg' | sort); do cp $f "
          "in/célula/$((++n)).JPG; done\n"
          "truncate -s 2000 in/célula/3.JPG; echo x > in/Thumbs.db");
  const auto rows = csv_rows(succeed("oreflow run monitor --input in"));
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[2].at("source"), "célula/3.JPG");
  EXPECT_EQ(rows[2].at("quality"), "bad");
  EXPECT_EQ(rows[2].at("bubble_count"), "");
  EXPECT_EQ(rows[3].at("quality"), "good");
  EXPECT_EQ(rows[3].at("shift_x_px"), "") << "the frame before it is unknown";

  succeed("oreflow run segment --input in --output out");
  EXPECT_EQ(cv::imread(folder_ / "out/labels/célula/1.png", cv::IMREAD_UNCHANGED).type(), CV_16U);
  EXPECT_EQ(cv::imread(folder_ / "out/overlays/célula/6.jpg").size(), cv::Size(320, 240));
}

TEST_F(Running, RunsSeveralLinesEachIntoItsOwnTable) {
  refuse("oreflow run monitor monitor --output both.csv", 2, "both write both.csv");
  succeed("oreflow run monitor monitor --input " + kSmall +
          " --set monitor:output=a.csv --set monitor-2:output=b.jsonl");
  EXPECT_EQ(csv_rows(read("a.csv")).size(), 6);
  EXPECT_EQ(std::ranges::count(read("b.jsonl"), '\n'), 6);
}

TEST_F(Running, AFailedStartLeavesTheOutputUntouched) {
  write("froth.csv", "precious");
  write("junk/1.jpg", "no picture");
  refuse("oreflow run monitor --output froth.csv --input nowhere", 1, "nowhere");
  refuse("oreflow run monitor --output froth.csv --input junk", 1, "no readable sample");
  refuse("oreflow run monitor --output froth.csv --set texture.levels=1000", 2, "out of range");
  refuse("oreflow run monitr --output froth.csv", 2, "did you mean 'monitor'");
  refuse("oreflow run monitor --output froth.csv --thread 2", 2, "did you mean '--threads'");
  refuse("oreflow run grade --output froth.csv", 2, "must be trained");
  EXPECT_EQ(read("froth.csv"), "precious");
}

TEST_F(Running, AFullDiskIsAClearFailure) {
  refuse("oreflow run monitor --input " + kSmall + " --output /dev/full", 1, "No space left");
  refuse("oreflow nodes > /dev/full", 1, "No space left");
}

TEST_F(Running, CtrlCAndAHangupFlushAndALiveLineAppends) {
  const std::string until = R"(
    env --default-signal=HUP oreflow run monitor --input 'sim:froth?live&width=160&height=120&size=15' \
      --output live.csv 2>>log & pid=$!
    for try in {1..1000}; do (($(cat live.csv | wc -l) > rows)) && break; sleep 0.02; done
    kill -$signal $pid; wait $pid)";
  succeed("signal=INT rows=3" + until);
  const std::string first = read("live.csv");
  EXPECT_THAT(read("log"), HasSubstr("monitor: " + std::to_string(csv_rows(first).size()) + " samples"));
  succeed("signal=HUP rows=" + std::to_string(csv_rows(first).size() + 3) + until);
  EXPECT_THAT(read("live.csv"), StartsWith(first));
  EXPECT_GT(csv_rows(read("live.csv")).size(), csv_rows(first).size());
}

TEST_F(Running, ShippedGraphsAndThoseInTheManualPassCheck) {
  // The others need a table or a backbone, and are checked with one by their own tests.
  succeed("cd '" + source_directory().string() +
          "/graphs'; oreflow check $(ls | grep -v '^table\\|^antimony')");
  const std::string manual = read_file(source_directory() / "docs/graphs.md");
  int graphs = 0;
  for (auto start = manual.find("oreflow: 1\n"); start != std::string::npos;
       start = manual.find("oreflow: 1\n", start + 1)) {
    write("example.yaml", manual.substr(start, manual.find("```", start) - start));
    succeed("oreflow check example.yaml");
    ++graphs;
  }
  EXPECT_GE(graphs, 3);
}

TEST_F(Running, TheNodeReferenceIsCurrent) {
  EXPECT_TRUE(succeed("oreflow nodes --markdown") == read_file(source_directory() / "docs/nodes.md"))
      << "run: build/bin/oreflow nodes --markdown > docs/nodes.md";
}

}  // namespace
}  // namespace oreflow::testing
