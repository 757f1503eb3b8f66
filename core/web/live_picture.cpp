#include "web/live_picture.hpp"

#include <turbojpeg.h>

#include <ctime>
#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::web {
namespace {

using core::Port;

struct Size {
  int longest_side_px;
  double shortest_pause_s;
};
constexpr Size kSmall{560, 2};
constexpr Size kLarge{1600, 0.1};
constexpr int kJpegQuality = 80;
constexpr double kOutsideShade = 0.35;

std::atomic<int> pictures_in_process{0};

double thread_cpu_s() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// The nearest frame upstream, or else the source's.
Port frame_behind(const core::Graph& graph, Port port) {
  std::deque<Port> open{port};
  std::set<std::size_t> visited;
  for (; !open.empty(); open.pop_front()) {
    if (graph.output(open.front()).type.name == Frame::kPortType) return open.front();
    if (!visited.insert(open.front().node).second) continue;
    for (const std::vector<Port>& edges : graph.nodes[open.front().node].edges)
      open.insert(open.end(), edges.begin(), edges.end());
  }
  return {0, 0};
}

std::vector<Port> ports_for(const core::Graph& graph, const LivePicture::Choice& choice) {
  if (choice.layers.size() > LivePicture::kMaxLayers) throw std::invalid_argument("too many layers");
  std::vector<Port> ports{{0, 0}};
  for (const std::string& name : choice.layers) {
    const Port layer = graph.find_port(Setting::scalar(name));
    if (graph.output(layer).type.draw == nullptr) throw std::invalid_argument("'" + name + "' draws nothing");
    ports.insert(ports.end(), {layer, frame_behind(graph, layer)});
  }
  if (!choice.layers.empty()) ports[0] = ports[2];
  if (!choice.frame.empty()) ports[0] = graph.find_port(Setting::scalar(choice.frame));
  if (graph.output(ports[0]).type.name != Frame::kPortType)
    throw std::invalid_argument("'" + graph.nodes[ports[0].node].name + "' gives no pictures");
  return ports;
}

// By halving, which is several times faster than any other factor.
cv::Mat reduced(cv::Mat picture, int longest_side_px) {
  while (std::max(picture.cols, picture.rows) > longest_side_px) {
    const cv::Size half(std::max(picture.cols / 2, 1), std::max(picture.rows / 2, 1));
    cv::Mat smaller;
    cv::resize(picture(cv::Rect({}, half * 2) & cv::Rect({}, picture.size())), smaller, half, 0, 0,
               cv::INTER_AREA);
    picture = smaller;
  }
  return picture;
}

std::vector<std::uint8_t> jpeg_of(const cv::Mat& bgr) {
  const std::unique_ptr<void, int (*)(void*)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const int failed = tjCompress2(encoder.get(), bgr.data, bgr.cols, static_cast<int>(bgr.step), bgr.rows,
                                 TJPF_BGR, &bytes, &size, TJSAMP_420, kJpegQuality, TJFLAG_FASTDCT);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(bytes, tjFree);
  if (failed != 0) throw std::runtime_error(tjGetErrorStr2(encoder.get()));
  return {bytes, bytes + size};
}

}  // namespace

LivePicture::LivePicture(core::Line& line, const Choice& choice)
    : graph_(line.graph()), choice_(choice), ports_(ports_for(graph_, choice)), watch_(line, ports_, false) {
  ++pictures_in_process;
}

LivePicture::~LivePicture() { --pictures_in_process; }

LivePicture::Encoded LivePicture::encode(const PortWatch::Seen& seen) const {
  const auto& frame = *static_cast<const Frame*>(seen.values[0].get());
  Encoded encoded{
      .steady_s = seen.steady_s, .width_px = frame.size().width, .height_px = frame.size().height};
  cv::Mat canvas = choice_.layers.empty() && frame.mask().empty() ? frame.bgr() : frame.bgr().clone();
  if (!frame.mask().empty()) cv::Mat(canvas * kOutsideShade).copyTo(canvas, frame.mask() == 0);
  for (std::size_t i = 0; i < choice_.layers.size(); ++i) {
    const Value& layer = seen.values[2 * i + 1];
    const bool has_frame = graph_.output(ports_[2 * i + 2]).type.name == Frame::kPortType;
    const auto* own = has_frame ? static_cast<const Frame*>(seen.values[2 * i + 2].get()) : &frame;
    if (own != nullptr && (own->size() != frame.size() || own->offset() != frame.offset())) continue;
    encoded.layers.push_back(choice_.layers[i]);
    if (own != nullptr && layer != nullptr) graph_.output(ports_[2 * i + 1]).type.draw(layer.get(), canvas);
  }
  encoded.jpeg = jpeg_of(reduced(canvas, (choice_.small ? kSmall : kLarge).longest_side_px));
  return encoded;
}

std::shared_ptr<const LivePicture::Encoded> LivePicture::latest(double patience_s) {
  const std::optional<PortWatch::Seen> seen = watch_.latest(patience_s);
  const std::scoped_lock lock(encoding_);
  const double now_s = steady_time_s();
  if (!seen || now_s < due_s_ || (encoded_ && seen->steady_s <= encoded_->steady_s)) return encoded_;
  const double began_s = thread_cpu_s();
  encoded_ = std::make_shared<const Encoded>(encode(*seen));
  ++encoded_count_;
  static const double kBudget = kShareOfCores * cv::getNumberOfCPUs();
  const double fair_pause_s = (thread_cpu_s() - began_s) * pictures_in_process / kBudget;
  due_s_ = now_s + std::max(fair_pause_s, (choice_.small ? kSmall : kLarge).shortest_pause_s);
  return encoded_;
}

double LivePicture::pause_s() const {
  const double left_s = due_s_ - steady_time_s();
  return left_s > 0 ? left_s : (choice_.small ? 0.5 : kLarge.shortest_pause_s);
}

}  // namespace oreflow::web
