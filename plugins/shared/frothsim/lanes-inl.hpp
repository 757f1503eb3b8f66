// Short names for Highway's float vectors. Included once per target, inside that target's namespace.

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::CappedTag<float, kRowSlack>;
using V = hn::Vec<D>;
using Mask = hn::Mask<D>;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(D()));

HWY_INLINE V all(float value) { return hn::Set(D(), value); }
HWY_INLINE V load(const float* from) { return hn::LoadU(D(), from); }
HWY_INLINE V square(V value) { return value * value; }
HWY_INLINE V saturate(V value) { return hn::Min(hn::Max(value, all(0)), all(1)); }
HWY_INLINE V blend(V from, V to, V share) { return from + (to - from) * share; }

/// first, first + 1, ...
HWY_INLINE V ramp(float first) {
  static constexpr std::array<float, kRowSlack> kSteps{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return all(first) + load(kSteps.data());
}
