// The settings that are drawn on a line's picture.
#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "web/route.hpp"

namespace oreflow::web {
namespace {

struct Drawable {
  const char* kind;  // how the page draws it
  const char* title;
  const char* node_type;
  const char* node_parameter;
  const char* graph_parameter;  // serves where the graph has no node of that type
};

// All that the control room knows of particular nodes is in this file.
constexpr std::array<Drawable, 3> kDrawables{
    {{"polygon", "Region of interest", "filter.region", "polygon", "region"},
     {"scale", "Scale", "filter.calibrate", "mm_per_px", "mm_per_px"},
     {"direction", "Lip direction", "features.motion", "lip_deg", "lip_deg"}}};
constexpr const char* kRescalingType = "filter.resize";

constexpr std::size_t kMaxCorners = 64;
constexpr double kLeastAreaPx2 = 32 * 32;
constexpr double kFrameWaitS = 10;

struct Item {
  const Drawable& drawable;
  std::string key;  // as for --set
  std::string node;
  json settings = json::object();  // the node's, in numbers
  json value;
  std::string locked;  // why it cannot be drawn
};

json numbers_of(const Setting* setting) {
  if (setting == nullptr) return nullptr;
  json parsed = json::parse(setting->flow_text(), nullptr, false);
  return parsed.is_number() || (parsed.is_array() && !parsed.empty()) ? parsed : json();
}

Setting setting_of(const json& value) {
  if (value.is_null()) return {};
  if (!value.is_array()) return Setting::scalar(value.dump());
  std::vector<Setting> items;
  items.reserve(value.size());
  for (const json& item : value) items.push_back(setting_of(item));
  return Setting::list(std::move(items));
}

cv::Point2d point_of(const json& pair) {
  if (!pair.is_array() || pair.size() != 2 || !pair[0].is_number() || !pair[1].is_number())
    throw Refusal(400, "a corner is [x, y], in the camera's pixels");
  return {pair[0].get<double>(), pair[1].get<double>()};
}

// Where the scale is given by two marks and their distance.
std::optional<double> marks_apart_px(const Item& item) {
  if (!field(item.settings, "distance_mm").is_number()) return std::nullopt;
  return cv::norm(point_of(item.settings.at("points").at(0)) - point_of(item.settings.at("points").at(1)));
}

// Whether the frames that leave or reach the node are no longer in the camera's own pixels.
bool is_warped(const core::Document& document, const Setting* node) {
  for (std::size_t steps = 0; node != nullptr && steps < document.nodes.keys.size(); ++steps) {
    const Setting* type = node->find("type");
    if ((type != nullptr && type->text == kRescalingType) || !numbers_of(node->find("plane_mm")).is_null())
      return true;
    const std::vector<Setting> inputs = core::values_under(*node, "in");
    node = inputs.empty() ? nullptr : document.nodes.find(inputs[0].text.substr(0, inputs[0].text.find('.')));
  }
  return false;
}

Item node_item(const Drawable& drawable, const core::Document& document, std::size_t position) {
  const Setting& node = document.nodes.items[position];
  const std::string& name = document.nodes.keys[position].text;
  Item item{drawable, name + "." + drawable.node_parameter, name};
  for (std::size_t i = 0; i < node.keys.size(); ++i)
    item.settings[node.keys[i].text] = numbers_of(&node.items[i]);
  item.value = field(item.settings, drawable.node_parameter);
  if (const json& box = field(item.settings, "box"); box.size() == 4) {
    const cv::Rect2d area(box[0], box[1], box[2].get<double>() - 1, box[3].get<double>() - 1);
    item.value = {{area.x, area.y}, {area.br().x, area.y}, {area.br().x, area.br().y}, {area.x, area.br().y}};
  }
  if (const auto apart_px = marks_apart_px(item))
    item.value = item.settings["distance_mm"].get<double>() / *apart_px;
  if (is_warped(document, &node))
    item.locked =
        "the picture is resized or rectified before it gets there, so it is set in the graph's file";
  return item;
}

std::vector<Item> items_of(const Call& call) {
  const core::Document document = call.room.desk.document(call.line.name);
  std::vector<Item> items;
  for (const Drawable& drawable : kDrawables) {
    const std::size_t before = items.size();
    for (std::size_t i = 0; i < document.nodes.keys.size(); ++i) {
      const Setting* type = document.nodes.items[i].find("type");
      if (type != nullptr && type->text == drawable.node_type)
        items.push_back(node_item(drawable, document, i));
    }
    const Setting* parameter = document.params.find(drawable.graph_parameter);
    if (items.size() > before || parameter == nullptr) continue;
    Item& item = items.emplace_back(Item{drawable, drawable.graph_parameter});
    item.value = numbers_of(parameter->find("default"));
    for (const core::Override& given : call.line.overrides)
      if (given.key == item.key) item.value = numbers_of(&given.value);
  }
  return items;
}

bool edges_cross(const std::vector<cv::Point2f>& corners) {
  const auto side = [](cv::Point2f a, cv::Point2f b, cv::Point2f point) { return (b - a).cross(point - a); };
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (std::size_t j = i + 2; j < corners.size(); ++j) {
      const cv::Point2f a = corners[i];
      const cv::Point2f b = corners[i + 1];
      const cv::Point2f c = corners[j];
      const cv::Point2f d = corners[(j + 1) % corners.size()];
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) return true;
    }
  }
  return false;
}

// The graph's own check cannot know the picture's size.
void check_polygon(const Call& call, const json& value) {
  if (value.is_array() && value.empty()) return;
  if (!value.is_array() || value.size() < 3 || value.size() > kMaxCorners)
    throw Refusal(400, fmt::format("a region has 3 to {} corners", kMaxCorners));
  std::vector<cv::Point2f> corners;
  corners.reserve(value.size());
  for (const json& corner : value) corners.emplace_back(point_of(corner));
  if (edges_cross(corners))
    throw Refusal(400, "the region's edges cross: put its corners in order around it");
  if (!(cv::contourArea(corners) >= kLeastAreaPx2))
    throw Refusal(400, "the region is too small to measure in");
  const json picture = call.ask({{"ask", "picture"}, {"small", true}, {"wait_s", kFrameWaitS}});
  if (!picture.contains("width_px"))
    throw Refusal(409, "the camera gives no picture to check the region against");
  const cv::Size size(picture["width_px"], picture["height_px"]);
  for (const cv::Point2f corner : corners)
    if (!cv::Rect2f(0, 0, size.width + 1, size.height + 1).contains(corner))
      throw Refusal(400, fmt::format("the corner at {}, {} lies outside the {}x{} picture", corner.x,
                                     corner.y, size.width, size.height));
}

void add_change(const Call& call, const Item& item, const json& value, Setting& changes) {
  if (!item.locked.empty()) throw Refusal(409, item.key + ": " + item.locked);
  const auto set = [&](const std::string& key, const json& to) {
    changes.set(Setting::scalar(key), setting_of(to));
  };
  const bool is_polygon = std::string_view(item.drawable.kind) == "polygon";
  if (!value.is_null() && is_polygon) check_polygon(call, value);
  if (!value.is_null() && !is_polygon && !value.is_number())
    throw Refusal(400, item.key + " must be a number");
  if (const auto apart_px = marks_apart_px(item))
    return set(item.node + ".distance_mm", value.is_null() ? value : json(value.get<double>() * *apart_px));
  set(item.key, value);
  if (item.settings.contains("box")) set(item.node + ".box", value.is_null() ? value : json::array());
}

Response settings(const Call& call) {
  json all = json::array();
  for (const Item& item : items_of(call))
    all.push_back({{"key", item.key},
                   {"kind", item.drawable.kind},
                   {"title", item.drawable.title},
                   {"value", item.value},
                   {"locked", item.locked}});
  return json_response({{"settings", all}, {"file", call.line.site_file.string()}});
}

Response change(const Call& call) {
  const json body = call.body();
  const std::vector<Item> items = items_of(call);
  Setting changes;
  json earlier = json::object();
  for (const auto& given : body.items()) {
    const auto item = std::ranges::find(items, given.key(), &Item::key);
    if (item == items.end()) throw Refusal(400, "the line has no setting '" + given.key() + "' to draw");
    add_change(call, *item, given.value(), changes);
    earlier[item->key] = item->value;
  }
  if (body.empty()) throw Refusal(400, "there is nothing to change");
  try {
    call.room.desk.change(call.line.name, changes, "");
  } catch (const std::runtime_error& error) {
    throw Refusal(400, error.what());
  }
  call.audit("setup", "set " + changes.flow_text(), {{"settings", body}, {"earlier", earlier}});
  return settings(call);
}

const Routes kRoutes{{"GET", "api/lines/{line}/setup", Access::viewer, settings},
                     {"POST", "api/lines/{line}/setup", Access::plant_operator, change, true}};

}  // namespace
}  // namespace oreflow::web
