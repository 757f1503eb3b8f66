#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace oreflow::core::report {

inline constexpr const char* kInk = "#222b33";
inline constexpr const char* kBlue = "#1f6fb2";
inline constexpr const char* kOrange = "#d55e00";
inline constexpr const char* kGrey = "#8a949e";

// A colour for each of any number of classes. The first seven suit the colour-blind.
std::string class_colour(std::size_t position);
// White at 0, through to blue at 1 and orange at -1.
std::string shade(double strength);
std::string legend_entry(const std::string& colour, const std::string& name, const char* sign = "●");

struct Point {
  double x;
  double y;
};

struct Axis {
  enum class Kind : std::uint8_t { number, count, clock, bare };

  std::string title;
  Kind kind = Kind::number;
  double low = INFINITY;
  double high = -INFINITY;

  void include(double value);
};

// An SVG chart. Points that are not finite are passed over.
class Plot {
 public:
  Plot(Axis across, Axis up, int width, int height);

  void dots(const std::vector<Point>& points, const std::string& colour, double radius);
  void rings(const std::vector<Point>& points);
  void line(const std::vector<Point>& points, const std::string& colour, bool dashed = false);
  void label(Point point, const std::string& name);
  std::string svg(const std::string& description) const;

 private:
  Point place(Point point) const;
  void circles(const std::vector<Point>& points, const std::string& style, double radius);
  void draw_axes();

  Axis across_;
  Axis up_;
  int width_;
  int height_;
  double left_;
  double bottom_;
  std::string body_;
};

// A grid of shaded cells.
struct HeatMap {
  struct Cell {
    double strength;  // for shade()
    std::string label;
  };

  std::vector<std::string> texts;  // the names of rows and columns alike
  std::vector<Cell> cells;         // row after row

  std::string svg(const std::string& description) const;
};

}  // namespace oreflow::core::report
