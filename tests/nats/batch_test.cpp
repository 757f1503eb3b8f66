// The judge of every batch is `oreflow run` on the same archive.
#include <opencv2/imgcodecs.hpp>

#include "cluster.hpp"
#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Batch : public ClusterTest {
 protected:
  void SetUp() override {
    start_cluster();
    write("cell.yaml", R"(oreflow: 1
include: monitor
nodes:
  trap:   {type: test.trap, in: camera}
  region: {in: trap}
  mean:   {type: filter.window, in: colour, samples: 2, prefix: mean_}
  means:  {type: sink.table, in: mean, path: $output.jsonl}
)");
    for (int clip = 0; clip < 6; ++clip) add_clip(fmt::format("archive/clip{}", clip), clip, 100);
  }

  // With stamps in their names, and a gap that starts a new clip.
  void add_clip(const std::string& name, int seed, double gain_percent) const {
    std::filesystem::create_directories(folder_ / name);
    for (int frame = 0; frame < 5; ++frame)
      cv::imwrite(
          folder_ / fmt::format("{}/20260304_05{:02}{:02}.png", name, seed, frame < 3 ? frame : 40 + frame),
          lit(shifted(blobs({128, 96}, seed), {2.0 * frame, 0}), gain_percent / 100));
  }
  Process& start_worker(const std::string& words = "cell.yaml") {
    Process& worker = start(fmt::format("oreflow worker {} --threads 1 --nats {}", words, url));
    EXPECT_TRUE(worker.eventually_says("waits for jobs"));
    return worker;
  }
  std::string batch(const std::string& words = "cell.yaml") const {
    return fmt::format("oreflow batch {} --input archive --output batch.csv --nats {}", words, url);
  }
  void expect_as_one_run(const std::string& words = "cell.yaml") const {
    succeed("oreflow run " + words + " --input archive --output run.csv");
    EXPECT_EQ(read("batch.csv"), read("run.csv"));
    if (words == "cell.yaml") {
      EXPECT_EQ(read("batch.csv.jsonl"), read("run.csv.jsonl"));
    }
  }
};

// The first task holds clip0 to clip5 and more, and the second tiny17 to tiny20 and more.
class ManyClips : public Batch {
 protected:
  void SetUp() override {
    Batch::SetUp();
    for (int clip = 10; clip < 52; ++clip) {
      std::filesystem::create_directories(folder_ / fmt::format("archive/tiny{}", clip));
      cv::imwrite(folder_ / fmt::format("archive/tiny{}/1.png", clip), blobs({128, 96}, clip));
    }
  }
};

TEST_F(ManyClips, EqualOneRunThoughAWorkerAndAServerAreKilled) {
  succeed(
      "oreflow run monitor --input 'sim:froth?frames=6&width=128&height=96' --set overlay=archive/clip2.mp4");
  write("archive/clip1/20260304_050101.png", "not a picture");
  write("archive/empty.mp4", "");
  write("archive/odd \xFF name.*/only.jpg", "not a picture");
  add_clip("archive", 9, 100);
  write("clip2.wait", "");
  write("tiny20.crash", "");
  Process& first = start_worker();
  Process& job = start(batch());
  ASSERT_TRUE(first.eventually_says("waits at clip2"));
  Process& second = start_worker();
  ASSERT_TRUE(second.eventually_says("the worker starts again"));
  ASSERT_TRUE(
      eventually([&] { return second.output().rfind("waits for jobs") > second.output().find("again"); }));
  first.stop(SIGKILL);
  kill_server(leader_of("OREFLOW_RESULTS"));
  succeed("rm clip2.wait");
  ASSERT_EQ(job.wait(200), 0);
  EXPECT_EQ(rows("batch.csv").size(), 7 * 5 + 6 + 2 + 42);
  expect_as_one_run();
}

TEST_F(Batch, ResumesAndReportsAClipThatKeepsFailing) {
  write("batch.csv", "earlier");
  write("clip3.wait", "");
  Process& first = start_worker();
  Process& interrupted = start(batch());
  ASSERT_TRUE(first.eventually_says("waits at clip3"));
  EXPECT_EQ(interrupted.stop(SIGINT), 1);
  EXPECT_EQ(read("batch.csv"), "earlier");
  first.stop(SIGKILL);

  succeed("mv clip3.wait clip3.fail");
  Process& second = start_worker();
  nats::Connection({url}).send("oreflow.offers", "no offer");
  refuse(batch(), 1, "clip3/: trap: the trap is sprung");
  EXPECT_THAT(second.output(), HasSubstr("1 malformed"));
  EXPECT_THAT(second.output(), Not(HasSubstr("clip0/")));
  const Rows written = rows("batch.csv");
  ASSERT_EQ(written.size(), 5 * 5 + 1);
  EXPECT_EQ(written[15].at("source"), "clip3/");
  EXPECT_EQ(written[15].at("quality"), "bad");

  succeed("rm clip3.fail");
  refuse(batch(), 0, "6 clips");
  const std::string log = second.output();
  EXPECT_EQ(log.find("clip5/"), log.rfind("clip5/"));
  expect_as_one_run();
}

TEST_F(ManyClips, OneThatIsSlowOrFailsHoldsUpNoOtherOfItsTask) {
  write("clip1.wait", "");
  write("tiny17.fail", "");
  Process& first = start_worker();
  Process& job = start(batch());
  ASSERT_TRUE(first.eventually_says("waits at clip1"));
  Process& second = start_worker();
  EXPECT_TRUE(second.eventually_says("clip5/: 5 samples"));
  succeed("rm clip1.wait");
  ASSERT_EQ(job.wait(), 1);
  EXPECT_THAT(job.output(), HasSubstr("1 of 48 clips could not be measured"));
  EXPECT_THAT(job.output(), HasSubstr("tiny17/: trap: the trap is sprung"));
  succeed("rm tiny17.fail");
  ASSERT_EQ(start(batch()).wait(), 0);
  expect_as_one_run();
}

TEST_F(ManyClips, EqualOneRunThoughTheQueueIsLostWithItsServer) {
  write("clip2.wait", "");
  Process& first = start_worker();
  Process& job = start(batch());
  ASSERT_TRUE(first.eventually_says("waits at clip2"));
  first.signal(SIGKILL);
  url += fmt::format(",nats://127.0.0.1:{}", port(1));
  kill_server(std::stoi(succeed("cd servers; ls -d ?/jetstream/*/streams/OREFLOW_TASKS/obs/*")));
  succeed("rm clip2.wait");
  start_worker();
  ASSERT_EQ(job.wait(200), 0);
  EXPECT_THAT(job.output(), HasSubstr("the queue is lost"));
  expect_as_one_run();
}

TEST_F(Batch, TrainsOnWorkersAndRefusesThoseThatDiffer) {
  succeed("rm -r archive");
  for (int clip = 0; clip < 6; ++clip)
    add_clip(fmt::format("archive/{}/clip{}", clip % 2 == 0 ? "dark" : "pale", clip), clip,
             clip % 2 == 0 ? 60 : 100);
  write("learn.yaml", R"(oreflow: 1
params: {input: {help: frames}, output: {default: "-"}}
nodes:
  camera:  {type: source.frames, uri: $input}
  colour:  {type: features.colour, in: camera}
  texture: {type: features.glcm, in: camera}
  model:   {type: classify.knn, in: [colour, texture]}
  table:   {type: sink.table, in: [model, colour], path: $output}
learn:
  folds: 3
  search: {texture.levels: [8, 16]}
)");
  Process& untrained = start_worker("learn.yaml");
  succeed("XDG_CACHE_HOME=theirs oreflow train learn.yaml --input archive --model shared --nats " + url);
  succeed("XDG_CACHE_HOME=ours oreflow train learn.yaml --input archive --model alone");
  EXPECT_EQ(succeed("diff -r theirs ours && ls ours/*/* | wc -l"), "2\n");
  EXPECT_THAT(untrained.output(), HasSubstr("pale/clip5/: 5 samples"));

  succeed("mkdir other; cp -r archive copy; cp -r archive short; rm short/dark/clip0/*00.png");
  Process& job = start(batch("learn.yaml --model shared"));
  start_worker("learn.yaml --model shared --set camera.fps=5");
  start_worker("learn.yaml --model shared --input short");
  start("OREFLOW_PLUGIN_PATH=other oreflow worker learn.yaml --model shared --nats " + url);
  for (const char* cause :
       {"the model", "the graph's camera.fps", "other names or sizes", "the plugin traps"})
    EXPECT_TRUE(job.eventually_says(cause)) << cause;
  EXPECT_EQ(job.wait(), 1);
  EXPECT_THAT(job.output(), HasSubstr("every worker refuses the job"));

  Process& fit = start_worker("learn.yaml --model shared --input copy");
  Process& again = start(batch("learn.yaml --model shared"));
  EXPECT_EQ(again.wait(), 0);
  EXPECT_THAT(fit.output(), HasSubstr("pale/clip5/: 5 samples"));
  expect_as_one_run("learn.yaml --model shared");
}

using BatchUsage = ClusterTest;

TEST_F(BatchUsage, IsRefusedBeforeAnythingIsQueued) {
  refuse("oreflow batch monitor --input .", 2, "--nats");
  refuse("oreflow batch monitor --input sim:froth --nats " + url, 2, "give a folder or a file");
  refuse("oreflow batch segment --input . --nats " + url, 2, "workers send back only records");
  refuse("oreflow batch monitor --input . --nats 127.0.0.1", 2, "write tls://");
  refuse("oreflow worker monitor --nats-user u --nats-password plain --nats " + url, 2, "env:NAME");
  refuse("oreflow batch monitor --input . --nats " + url, 1, url);
}

TEST_F(BatchUsage, AFrozenServerBlocksNoWriteForEver) {
  const Process& server = start(fmt::format("nats-server -a 127.0.0.1 -p {}", port(0)));
  ASSERT_TRUE(server.eventually_says("Server is ready"));
  nats::Connection connection({url});
  connection.connected();
  server.signal(SIGSTOP);
  const auto fill_the_socket = [&] {
    for (int count = 0; count < 1000; ++count) connection.send("unheard", std::string(500'000, 'x'));
  };
  EXPECT_THROW(fill_the_socket(), std::runtime_error);
}

TEST_F(BatchUsage, NeedsTheLoginAndATrustedServer) {
  succeed(R"(
    new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -out $1.pem "${@:2}"; }
    new ca -subj /CN=ca && new other -subj /CN=other
    new server -subj /CN=server -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost
    new client -subj /CN=client -CA ca.pem -CAkey ca.key
    printf right >right; printf wrong >wrong; mkdir frames)");
  start_cluster(
      R"(tls {cert_file: server.pem, key_file: server.key, ca_file: ca.pem, verify: true, timeout: 20}
authorization {user: plant, password: right, timeout: 20}
)");
  cv::imwrite(folder_ / "frames/1.png", blobs({128, 96}, 1));
  const auto login = [&](const char* host, const char* ca, const char* password) {
    return fmt::format(
        " --nats tls://{}:{} --nats-ca {}.pem --nats-certificate client.pem --nats-key client.key "
        "--nats-user plant --nats-password file:{}",
        host, port(0), ca, password);
  };
  const std::string job = "timeout 60 oreflow batch monitor --input frames";
  refuse(job + login("localhost", "ca", "wrong"), 1, "Authorization");
  refuse(job + login("localhost", "other", "right"), 1, "SSL");
  refuse(job + login("127.0.0.1", "ca", "right"), 1, "SSL");
  succeed(
      "mkdir locked; cp *.pem right locked; openssl pkey -in client.key -aes128 -passout pass:x -out "
      "locked/client.key");
  refuse("cd locked; " + job + login("localhost", "ca", "right"), 1, "must not have a passphrase");
  start("oreflow worker monitor" + login("localhost", "ca", "right"));
  EXPECT_EQ(succeed(job + login("localhost", "ca", "right")), succeed("oreflow run monitor --input frames"));
}

}  // namespace
}  // namespace oreflow::testing
