#include <oreflow/node.hpp>

#include "picture_measures.hpp"
#include "scene_watch.hpp"
#include "thumbnail.hpp"

namespace oreflow::features {
namespace {

struct Health : Node {
  Param<double> min_brightness{this,
                               "min_brightness",
                               40,
                               {0, 255},
                               "too dark below this mean grey, unless highlights reach twice as high",
                               Scope::site};
  Param<double> max_glare{
      this, "max_glare", 0.2, {0, 1}, "glare above this glare_share; bad above twice as much", Scope::site};
  Param<double> min_contrast{
      this, "min_contrast", 0.015, {0, 1}, "no froth below this picture_contrast", Scope::site};
  Param<double> min_sharpness{this, "min_sharpness", 0.43, {0, 1}, "blur below this sharpness", Scope::site};
  Param<double> max_dirt{this, "max_dirt", 0.001, {0, 1}, "dirty lens above this dirt_share", Scope::site};
  Param<int> max_repeats{
      this,       "max_repeats", 1, {0, 1e9}, "frozen picture after more repeats of a frame than this",
      Scope::site};
  Param<int> moved_frames{this,
                          "moved_frames",
                          250,
                          {0, 1e9},
                          "frames flagged after the camera moved, before the new view is accepted",
                          Scope::site};

  Output<Record> measures{this, "measures", "the figures behind the verdict"};
  Column brightness{this, "brightness", "mean grey, 0 to 255"};
  Column glare_share{this, "glare_share", "share of the area that is burnt out"};
  Column contrast{this, "picture_contrast", "detail at the scale of bubbles, over the brightness"};
  Column sharpness{this, "sharpness",
                   "fine detail over coarser detail: 0.5 to 0.8 in focus, 0.3 far out of it"};
  Column dirt_share{this, "dirt_share", "share of the area that stays while the froth moves, housing aside"};

  void reset() override {
    previous_.reset();
    scene_.reset();
  }

  Frame operator()(const Frame& frame, Context& context) {
    if (previous_ && previous_->size() != frame.size()) reset();
    const PictureMeasures picture = measure_picture(frame);
    const bool usable = judge_picture(picture, context);

    repeats_ = previous_ && is_repeat(*previous_, frame) ? repeats_ + 1 : 0;
    previous_ = frame;
    // A black or blank picture repeats itself with a camera that works.
    if (repeats_ > *max_repeats && context.verdict.quality != Quality::bad)
      context.flag(Quality::bad, "frozen picture");

    if (usable) watch_scene(frame);
    if (scene_ && scene_->camera_moved()) context.flag(Quality::uncertain, "camera moved");
    const double dirt = scene_ ? scene_->dirt_share() : NAN;
    if (dirt > *max_dirt) context.flag(Quality::uncertain, "dirty lens");

    context.emit(measures, {{brightness, picture.brightness},
                            {glare_share, picture.glare_share},
                            {contrast, picture.contrast},
                            {sharpness, picture.sharpness},
                            {dirt_share, dirt}});
    return frame;
  }

 private:
  // Flags only the first fault, since each can cause those after it. Gives whether there was none.
  bool judge_picture(const PictureMeasures& picture, Context& context) const {
    constexpr double kWashedOut = 185;  // a picture this bright loses its edges before much burns out
    constexpr double kNoiseGrain = 1.2;
    constexpr double kNoiseContrast = 0.1;  // very fine froth is as grainy as noise, but stronger
    const bool only_noise = picture.grain > kNoiseGrain && picture.contrast < kNoiseContrast;
    if (picture.brightness < *min_brightness &&
        (picture.highlights < 2 * *min_brightness || picture.brightness < *min_brightness / 2))
      context.flag(Quality::bad, "too dark");
    else if (picture.glare_share > (picture.brightness > kWashedOut ? *max_glare / 4 : *max_glare))
      context.flag(picture.glare_share > 2 * *max_glare ? Quality::bad : Quality::uncertain, "glare");
    else if (picture.contrast < *min_contrast || (only_noise && *min_contrast > 0))
      context.flag(Quality::bad, "no froth");
    else if (picture.sharpness < *min_sharpness)
      context.flag(Quality::uncertain, "blur");
    else if (std::isnan(picture.contrast))
      context.flag(Quality::uncertain, "too small to judge");
    else
      return true;
    return false;
  }

  void watch_scene(const Frame& frame) {
    if (scene_) scene_->observe(frame);
    moved_for_ = scene_ && scene_->camera_moved() ? moved_for_ + 1 : 0;
    if (!scene_ || moved_for_ > *moved_frames) scene_.emplace(frame);
  }

  std::optional<Frame> previous_;
  std::optional<SceneWatch> scene_;
  long repeats_ = 0;
  long moved_for_ = 0;
};

OREFLOW_NODE(Health, "filter.health",
             "Lowers a frame's quality where the picture cannot be trusted, and says why");

}  // namespace
}  // namespace oreflow::features
