#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "report/html.hpp"

namespace oreflow::core::report {
namespace {

constexpr double kMargin = 10;
constexpr double kDayS = 86400;

struct Tick {
  double value;
  std::string label;
};

void pad(Axis& axis) {
  if (axis.low > axis.high) axis.low = axis.high = 0;
  const double span = axis.high - axis.low;
  const double room =
      span > 1e-9 * std::abs(axis.low) ? 0.04 * span : std::max(1.0, 1e-6 * std::abs(axis.low));
  axis.low -= room;
  axis.high += room;
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= least) return factor * power;
  return 10 * power;
}

double clock_step_s(double least_s) {
  for (const double step_s : {1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600})
    if (step_s >= least_s) return step_s;
  return kDayS * std::ceil(round_step(least_s / kDayS));
}

std::vector<Tick> ticks_of(const Axis& axis, int most) {
  std::vector<Tick> ticks;
  if (axis.kind == Axis::Kind::bare) return ticks;
  const double least = (axis.high - axis.low) / most;
  const bool is_clock = axis.kind == Axis::Kind::clock;
  const double step =
      is_clock ? clock_step_s(least) : round_step(std::max(least, axis.kind == Axis::Kind::count ? 1.0 : 0));
  std::tm local{};
  if (const std::time_t start = is_clock ? std::llround(axis.low) : 0; is_clock) localtime_r(&start, &local);
  const double first = std::ceil((axis.low + local.tm_gmtoff) / step);
  for (int count = 0; count <= most; ++count) {
    const double value = (first + count) * step - local.tm_gmtoff;
    if (!(value <= axis.high)) break;
    // Midday, as a change of the clocks moves midnight into the day before.
    if (is_clock && step >= kDayS)
      ticks.push_back({value, clock_time(value + kDayS / 2, "%Y-%m-%d")});
    else if (is_clock)
      ticks.push_back({value, clock_time(value, step < 60 ? "%H:%M:%S" : "%d %b %H:%M")});
    else
      ticks.push_back({value, fmt::format("{:.7g}", value)});
  }
  return ticks;
}

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

std::string text_at(double x, double y, const char* anchor, const std::string& html, int turn_deg = 0,
                    const char* more = "") {
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" dy=".35em" text-anchor="{}"{}>{}</text>)svg",
      x, y, turn_deg, anchor, more, html);
}

std::string framed(double width, double height, const std::string& description, const std::string& body) {
  return fmt::format(
      R"(<svg width="{0:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" aria-label="{2}">{3}</svg>)"
      "\n",
      width, height, description, body);
}

}  // namespace

std::string class_colour(std::size_t position) {
  static constexpr std::array kOkabeIto{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                        "#56b4e9", "#d55e00", "#b8ab00", "#666666"};
  constexpr std::size_t kGoldenAngleDeg = 137;
  if (position < kOkabeIto.size()) return kOkabeIto[position];
  return fmt::format("hsl({},60%,{}%)", position * kGoldenAngleDeg % 360, 35 + 12 * (position % 3));
}

std::string shade(double strength) {
  const double share = std::isfinite(strength) ? std::min(std::abs(strength), 1.0) : 0;
  const auto channel = [&](int blue, int orange) {
    return std::lround(255 + share * ((strength < 0 ? orange : blue) - 255));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0x1f, 0xc2), channel(0x6f, 0x4e), channel(0xb2, 0x00));
}

std::string legend_entry(const std::string& colour, const std::string& name, const char* sign) {
  return fmt::format(R"(<span class="key"><b style="color:{}">{}</b> {}</span> )", colour, sign, name);
}

void Axis::include(double value) {
  if (!std::isfinite(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

Plot::Plot(Axis across, Axis up, int width, int height)
    : across_(std::move(across)),
      up_(std::move(up)),
      width_(width),
      height_(height),
      left_(up_.kind == Axis::Kind::bare ? 1 : 68),
      bottom_(height - (across_.kind == Axis::Kind::bare ? 1 : 44)) {
  pad(across_);
  pad(up_);
  draw_axes();
}

Point Plot::place(Point point) const {
  return {left_ + (point.x - across_.low) / (across_.high - across_.low) * (width_ - kMargin - left_),
          bottom_ - (point.y - up_.low) / (up_.high - up_.low) * (bottom_ - kMargin)};
}

void Plot::draw_axes() {
  const double right = width_ - kMargin;
  for (const Tick& tick : ticks_of(across_, width_ / (across_.kind == Axis::Kind::clock ? 110 : 65))) {
    const double x = place({tick.value, 0}).x;
    body_ += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", x, kMargin, bottom_);
    if (x + 3.2 * tick.label.size() < width_) body_ += text_at(x, bottom_ + 12, "middle", tick.label);
  }
  for (const Tick& tick : ticks_of(up_, height_ / 45)) {
    const double y = place({0, tick.value}).y;
    body_ += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left_, y, right);
    body_ += text_at(left_ - 6, y, "end", tick.label);
  }
  body_ +=
      fmt::format(R"(<path class="frame" d="M{} {}H{}V{}H{}z"/>)", left_, kMargin, right, bottom_, left_);
  body_ += text_at((left_ + right) / 2, height_ - 10, "middle", across_.title);
  body_ += text_at(8, (kMargin + bottom_) / 2, "middle", up_.title, -90);
}

void Plot::circles(const std::vector<Point>& points, const std::string& style, double radius) {
  body_ += "<g " + style + ">";
  for (const Point point : points)
    if (const Point at = place(point); is_finite(at))
      body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", at.x, at.y, radius);
  body_ += "</g>";
}

void Plot::dots(const std::vector<Point>& points, const std::string& colour, double radius) {
  circles(points, fmt::format(R"(fill="{}" fill-opacity=".75")", colour), radius);
}

void Plot::rings(const std::vector<Point>& points) {
  circles(points, fmt::format(R"(fill="none" stroke="{}")", kInk), 4.5);
}

void Plot::line(const std::vector<Point>& points, const std::string& colour, bool dashed) {
  std::string corners;
  for (const Point point : points)
    if (const Point at = place(point); is_finite(at)) corners += fmt::format("{:.1f},{:.1f} ", at.x, at.y);
  body_ += fmt::format(
      R"(<polyline fill="none" stroke-width="1.3" stroke-linejoin="round" stroke="{}"{} points="{}"/>)",
      colour, dashed ? R"( stroke-dasharray="5 4")" : "", corners);
}

void Plot::label(Point point, const std::string& name) {
  if (const Point at = place(point); is_finite(at))
    body_ += text_at(at.x, at.y, "middle", name, 0, R"( class="halo")");
}

std::string Plot::svg(const std::string& description) const {
  return framed(width_, height_, description, body_);
}

std::string HeatMap::svg(const std::string& description) const {
  constexpr std::size_t kLongestName = 28;
  constexpr double kLetterWidth = 7;
  const std::size_t count = texts.size();
  if (count == 0) return "";
  std::size_t longest = 0;
  for (const std::string& text : texts) longest = std::max(longest, std::min(text.size(), kLongestName + 1));
  const double left = kLetterWidth * longest + 18;
  const double side = std::clamp(640.0 / count, 18.0, count <= 6 ? 76.0 : 46.0);
  const bool upright = left - 8 <= side;
  const int turn_deg = side < 30 ? -90 : -45;
  const double top = upright ? 22 : (side < 30 ? left : 0.72 * left + 10);
  std::string body;
  for (std::size_t row = 0; row < count; ++row) {
    const std::string name = shortened(texts[row], kLongestName);
    const double middle = (row + 0.5) * side;
    body += text_at(left - 6, top + middle, "end", name);
    body += upright ? text_at(left + middle, top - 11, "middle", name)
                    : text_at(left + middle, top - 7, "start", name, turn_deg);
    for (std::size_t column = 0; column < count; ++column) {
      const Cell& cell = cells[row * count + column];
      body += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)",
                          left + column * side, top + row * side, side, side, shade(cell.strength));
      if (!cell.label.empty())
        body += text_at(left + (column + 0.5) * side, top + middle, "middle", cell.label, 0,
                        std::abs(cell.strength) > 0.7 ? R"( class="pale")" : "");
    }
  }
  return framed(left + count * side + (upright ? 2 : 0.7 * left), top + count * side + 2, description,
                fmt::format(R"(<g class="heat" font-size="{}">{}</g>)", side < 30 ? 9 : 12, body));
}

}  // namespace oreflow::core::report
