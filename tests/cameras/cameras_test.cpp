// The program against real servers on loopback.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <opencv2/imgcodecs.hpp>
#include <oreflow/descriptor.hpp>

#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Row = std::map<std::string, std::string>;

constexpr const char* kPassword = "Zq7@x/y z%:#?w";
constexpr const char* kPasswordStart = "Zq7";

double second_of_day(const Row& row) {
  const std::string& time = row.at("time");
  return std::stod(time.substr(11)) * 3600 + std::stod(time.substr(14)) * 60 + std::stod(time.substr(17));
}

double seconds_between(const Row& a, const Row& b) {
  return std::remainder(second_of_day(b) - second_of_day(a), 86400);
}

class Cameras : public ProgramTest {
 protected:
  Cameras() {
    write("line.yaml", R"(
oreflow: 1
params: {input: {}}
nodes:
  camera: {type: source.frames, uri: $input}
  colour: {type: features.colour, in: camera}
  table:  {type: sink.table, in: colour, path: rows.csv}
  clips:  {type: sink.clips, in: camera, path: clips}
)");
    write("secret", std::string(kPassword) + "\n");
    cv::imwrite(folder_ / "orange.jpg", cv::Mat(120, 160, CV_8UC3, cv::Scalar(40, 120, 200)));
  }

  void serve(const std::string& kind, const std::string& more = "") {
    server_.reset();
    server_.emplace(
        folder_.path(),
        kind == "gige"
            ? "fake_gige_camera"
            : fmt::format("/usr/bin/python3 $SOURCE/tests/cameras/servers/{}_server.py {} {} 'ann:{}' {}",
                          kind, port_, kind == "mjpeg" ? "orange.jpg" : "", kPassword, more));
    ASSERT_TRUE(server_->eventually_says("serving")) << server_->output();
  }

  std::string make_certificate() const {
    succeed(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out "
        "cert.pem "
        "-subj /CN=camera -addext subjectAltName=IP:127.0.0.1");
    return "cert.pem key.pem";
  }

  std::string address(const std::string& scheme, const std::string& path,
                      const std::string& user = "ann") const {
    return fmt::format("{}://{}@127.0.0.1:{}{}", scheme, user, port_, path);
  }

  void watch(const std::string& uri, const std::string& options = "", const std::string& environment = "") {
    line_.reset();
    std::filesystem::remove(folder_ / "rows.csv");
    seen_ = 0;
    line_.emplace(folder_.path(),
                  fmt::format("{} oreflow run line.yaml --input '{}' {}", environment, uri, options));
  }

  std::vector<Row> rows() const {
    if (!std::filesystem::exists(folder_ / "rows.csv")) return {};
    std::string text = read("rows.csv");
    text.erase(text.rfind('\n') + 1);
    bool quoted = false;
    for (char& letter : text) {
      quoted ^= letter == '"';
      if (quoted && letter == ',') letter = ';';
    }
    return csv_rows(text);
  }

  // The next so many rows in a row of that quality, and with those words in their reason.
  std::vector<Row> await(std::size_t count, const std::string& quality, const std::string& words = "") {
    std::vector<Row> run;
    const bool came = eventually([&] {
      for (const std::vector<Row> all = rows(); seen_ < all.size() && run.size() < count; ++seen_) {
        run.push_back(all[seen_]);
        if (run.back()["quality"] != quality || run.back()["reason"].find(words) == std::string::npos)
          run.clear();
      }
      return run.size() == count;
    });
    if (!came) throw std::runtime_error(fmt::format("no {} rows '{}':\n{}", quality, words, line_->output()));
    return run;
  }

  void expect_colour(int red = 200, int green = 120, int blue = 40) {
    const Row row = await(5, "good").back();
    EXPECT_NEAR(std::stod(row.at("red")), red, 3);
    EXPECT_NEAR(std::stod(row.at("green")), green, 3);
    EXPECT_NEAR(std::stod(row.at("blue")), blue, 3);
  }

  // Whatever the network and the machine's load did. A new clip may fall anywhere.
  void expect_the_cameras_intervals() {
    const std::vector<Row> good = await(20, "good");
    int exact = 0;
    for (std::size_t i = 1; i < good.size(); ++i) {
      const double interval_s = seconds_between(good[i - 1], good[i]);
      exact += interval_s > 0.02 && std::abs(std::remainder(interval_s, 0.04)) < 0.0015 ? 1 : 0;
    }
    EXPECT_GE(exact, 17);
  }

  void survives_outages(const std::string& kind, const std::string& uri, const std::string& options) {
    watch(uri, options + " --set camera.timeout_s=1");
    await(1, "bad");
    serve(kind);
    await(30, "good");
    server_->stop(SIGKILL);
    EXPECT_EQ(await(1, "bad")[0].at("red"), "");
    serve(kind);
    await(30, "good");
    server_->signal(SIGSTOP);
    const std::vector<Row> bad = await(3, "bad");
    EXPECT_GE(seconds_between(bad[0], bad[2]), 0.5);
    server_->signal(SIGCONT);
    expect_colour();
    server_->signal(SIGSTOP);
    await(2, "bad");
    EXPECT_EQ(line_->stop(), 0) << line_->output();  // 1 if it had to give up on a stuck thread

    const std::vector<Row> all = rows();
    for (std::size_t i = 1; i < all.size(); ++i) EXPECT_GT(seconds_between(all[i - 1], all[i]), 0) << i;
    EXPECT_THAT(line_->output(), HasSubstr("alarm camera/down: " + all[0].at("source") + ": "));
    EXPECT_THAT(line_->output(), HasSubstr("alarm camera/down has cleared"));
    EXPECT_THAT(line_->output(), Not(::testing::ContainsRegex("\\[[a-z0-9]+ @ 0x|CRITICAL|WARNING")));
    EXPECT_THAT(succeed("ls clips/alarms"), HasSubstr("-camera-down"));
    expect_no_password();
  }

  void expect_no_password() const {
    EXPECT_THAT(line_->output(), Not(HasSubstr(kPasswordStart)));
    EXPECT_EQ(shell(fmt::format("grep -rI --exclude=secret --exclude='*.pem' {} .", kPasswordStart)).out, "");
  }

  const int port_ = free_port();
  std::optional<Process> server_;
  std::optional<Process> line_;
  std::size_t seen_ = 0;
};

constexpr const char* kSecretFile = "--set camera.password=file:secret";

TEST_F(Cameras, RtspGivesH264AndJpegWithTheCamerasTimes) {
  serve("rtsp");
  for (const char* path : {"/h264", "/jpeg"}) {
    watch(address("rtsp", path), "--set camera.password=env:CAMERA", fmt::format("CAMERA='{}'", kPassword));
    expect_colour();
    expect_the_cameras_intervals();
    EXPECT_EQ(rows()[0].at("source"), fmt::format("rtsp://127.0.0.1:{}{}", port_, path));
  }
}

TEST_F(Cameras, RtspWaitsForAKeyFrameOfH265) {
  serve("rtsp");
  watch(address("rtsp", "/h265-joined-late"), kSecretFile);
  EXPECT_NEAR(std::stod(await(1, "good")[0].at("red")), 200, 3);
}

TEST_F(Cameras, RtspSurvivesOutages) { survives_outages("rtsp", address("rtsp", "/h264"), kSecretFile); }

TEST_F(Cameras, RtspNamesAWrongPasswordAndTakesUpAMendedOne) {
  serve("rtsp");
  write("secret", "Zq7wrong");
  watch(address("rtsp", "/h264"), kSecretFile);
  await(1, "bad", "refuses the user or password");
  write("secret", kPassword);
  expect_colour();
  expect_no_password();
  watch(address("rtsp", "/none"), kSecretFile);
  await(1, "bad", "no stream at that path");
}

TEST_F(Cameras, RtspWorksOverTlsWithATypedPasswordThatStaysHidden) {
  serve("rtsp", make_certificate());
  watch(address("rtsps", "/h264", std::string("ann:") + kPassword));
  expect_colour();
  server_.reset();
  await(1, "bad");
  EXPECT_EQ(line_->stop(), 0);
  expect_no_password();
}

TEST_F(Cameras, RtspFollowsNoRedirectionToAnotherHost) {
  serve("mjpeg");
  watch(address("rtsp", "/moved"), kSecretFile);
  await(1, "bad", "redirects to another host");
  EXPECT_THAT(server_->output(), Not(HasSubstr("elsewhere")));
}

TEST_F(Cameras, MjpegSurvivesOutages) { survives_outages("mjpeg", address("http", "/stamped"), kSecretFile); }

TEST_F(Cameras, MjpegIsTimedByItsHeadersAndUsesNoProxy) {
  serve("mjpeg");
  watch(address("http", "/stamped"), kSecretFile,
        fmt::format("no_proxy= http_proxy=http://127.0.0.1:{}", port_));
  expect_the_cameras_intervals();
  EXPECT_THAT(server_->output(), Not(HasSubstr("GET http:")));
}

TEST_F(Cameras, MjpegSaysWhatIsWrong) {
  serve("mjpeg");
  watch(address("http", "/", "ann:Zq7wrong"));
  await(1, "bad", "refuses the user or password");
  expect_no_password();
  watch(address("http", "/page"), kSecretFile);
  await(1, "bad", "not Motion JPEG");
  watch(address("http", "/moved"), kSecretFile);
  await(1, "bad", "redirects");
  EXPECT_THAT(server_->output(), Not(HasSubstr("elsewhere")));
}

TEST_F(Cameras, HttpsNeedsATrustedCertificate) {
  serve("mjpeg", make_certificate());
  watch(address("https", "/"), kSecretFile);
  await(1, "bad", "untrusted certificate");
  EXPECT_THAT(server_->output(), Not(HasSubstr("GET")));
  watch(address("https", "/"), std::string(kSecretFile) + " --set camera.certificate=cert.pem");
  expect_colour();
}

TEST_F(Cameras, V4l2NamesWhatIsNoCamera) {
  watch("/dev/video987");
  await(1, "bad", "No such file");
  for (const char* uri : {"v4l2:orange.jpg", "v4l2:///dev/null?size=640x480&fps=25&format=mjpeg"}) {
    watch(uri);
    await(1, "bad", "no V4L2 camera");
  }
  EXPECT_EQ(line_->stop(), 1);
  EXPECT_THAT(line_->output(), HasSubstr("no readable sample"));
}

TEST_F(Cameras, WrongAddressesAreRefusedWithoutTheirPassword) {
  for (const auto& [words, cause] :
       std::map<std::string, std::string>{{"rtsp://ann:Zq7@", "HOST"},
                                          {"rtsp://ann:Zq7", "HOST"},
                                          {"' rtsp://ann:Zq7@127.0.0.1'", "begin with its scheme"},
                                          {"rtsp:ann:Zq7@127.0.0.1", "HOST"},
                                          {"rtspt://ann:Zq7@127.0.0.1", "did you mean 'rtsp"},
                                          {"rtsp://ann@127.0.0.1 --set camera.password=Zq7", "env:NAME"},
                                          {"rtsp://127.0.0.1 --set camera.password=env:P", "needs a user"},
                                          {"gige://ann:Zq7@127.0.0.1", "gige://HOST"},
                                          {"gige:", "gige://HOST"},
                                          {"gige://127.0.0.1?fsp=3", "fps"},
                                          {"gige://127.0.0.1?Gain", "Name=value"},
                                          {"/dev/video987?size=large", "WIDTHxHEIGHT"}}) {
    const Outcome outcome = shell("oreflow check line.yaml --input " + words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << words;
    EXPECT_THAT(outcome.err, Not(HasSubstr(kPasswordStart))) << words;
  }
  refuse("oreflow run line.yaml --input " + address("rtsp", "/") + " --set camera.password=env:NOT_SET", 1,
         "NOT_SET is not set");
}

// The protocol fixes the port, so test runs on one machine take turns.
class Gige : public Cameras {
 protected:
  Gige() { flock(turn_.get(), LOCK_EX); }
  ~Gige() override { server_.reset(); }

  Descriptor turn_{open((std::filesystem::temp_directory_path() / "oreflow-gige-test.lock").c_str(),
                        O_RDONLY | O_CREAT | O_CLOEXEC, 0644),
                   "lock"};
};

TEST_F(Gige, GivesMonoRgbAndEveryBayerMosaic) {
  for (const std::string format :
       {"Mono8", "Mono16", "RGB8", "BayerRG8", "BayerGR8", "BayerGB8", "BayerBG8"}) {
    SCOPED_TRACE(format);
    serve("gige");
    watch("gige://127.0.0.1?fps=25&PixelFormat=" + format);
    if (format.starts_with("Mono"))
      expect_colour(120, 120, 120);
    else
      expect_colour();
    EXPECT_EQ(line_->stop(), 0);
  }
}

TEST_F(Gige, SurvivesOutages) { survives_outages("gige", "gige://127.0.0.1?PixelFormat=BayerRG8", ""); }

TEST_F(Gige, NamesAFeatureThatTheCameraRefuses) {
  serve("gige");
  watch("gige://127.0.0.1?Sparkle=2");
  await(1, "bad", "Sparkle=2");
}

}  // namespace
}  // namespace oreflow::testing
