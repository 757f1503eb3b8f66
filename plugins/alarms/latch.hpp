#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace oreflow::alarms {

// What one sample says. One inside the hysteresis band speaks for the present state.
enum class Finding : std::uint8_t { unknown, normal, in_band, abnormal };

// Changes once the samples have spoken against its state, without a break, for the delay. An unknown sample
// stops that clock and does not set it back, so a flickering camera can neither cause nor prevent a change.
class Latch {
 public:
  Latch(double on_delay_s, double off_delay_s) : on_delay_s_(on_delay_s), off_delay_s_(off_delay_s) {}

  bool raised() const { return raised_; }

  // True if the state changed.
  bool update(Finding finding, std::optional<double> time_s) {
    const double step_s = time_s && last_s_ ? std::max(0.0, *time_s - *last_s_) : 0;
    if (time_s) last_s_ = time_s;
    if (finding == Finding::unknown) return false;
    if (finding != (raised_ ? Finding::normal : Finding::abnormal)) {
      against_s_.reset();
      return false;
    }
    against_s_ = against_s_ ? *against_s_ + step_s : 0;
    constexpr double kRoundingS = 1e-5;
    if (*against_s_ + kRoundingS < (raised_ ? off_delay_s_ : on_delay_s_)) return false;
    against_s_.reset();
    raised_ = !raised_;
    return true;
  }

 private:
  double on_delay_s_;
  double off_delay_s_;
  bool raised_ = false;
  std::optional<double> last_s_;
  std::optional<double> against_s_;
};

}  // namespace oreflow::alarms
