#include "history/typed_period.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "duration.hpp"

namespace oreflow::history {
namespace {

std::string plain(const std::string& text) { return boost::to_lower_copy(boost::trim_copy(text)); }

// "6:00", "18:30:15" or "6 pm"
bool is_time_of_day(const std::string& text) {
  const std::size_t end = text.find_first_not_of("0123456789");
  return (end == 1 || end == 2) && (text[end] == ':' || (text.size() <= end + 3 && text.ends_with('m')));
}

class Calendar {
 public:
  Calendar(const LocalTime& local, double now_s) : local_(local), now_s_(now_s) {}

  double read(const std::string& typed) const {
    const std::string text = plain(typed);
    if (text == "now") return now_s_;
    if (text.starts_with("today")) return local_.read(day(now_s_, 0) + text.substr(5));
    if (text.starts_with("yesterday")) return local_.read(day(now_s_, -1) + text.substr(9));
    double number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size()) {
      if (number >= 1e9 && number < 1e10) return number;
      if (number >= 1e12 && number < 1e13) return number / 1000;
    }
    return local_.read(typed);
  }

  double latest(const std::string& time_of_day, double until_s) const {
    const double time_s = local_.read(day(until_s, 0) + " " + time_of_day);
    return time_s < until_s ? time_s : local_.read(day(until_s, -1) + " " + time_of_day);
  }

  double next(const std::string& time_of_day, double after_s) const {
    const double time_s = local_.read(day(after_s, 0) + " " + time_of_day);
    return time_s > after_s ? time_s : local_.read(day(after_s, 1) + " " + time_of_day);
  }

 private:
  // By way of noon, since a day may have 23 or 25 hours.
  std::string day(double time_s, int days_later) const {
    const double noon_s = local_.read(local_.text(time_s).substr(0, 10) + " 12:00");
    return local_.text(noon_s + 86400.0 * days_later).substr(0, 10);
  }

  const LocalTime& local_;
  double now_s_;
};

}  // namespace

Period read_period(const TypedPeriod& typed, std::optional<double> usual_s, const LocalTime& local,
                   double now_s) {
  if (!typed.from.empty() && !typed.last.empty())
    throw std::invalid_argument("give 'from' or 'last', not both");
  const Calendar calendar(local, now_s);
  const std::optional<double> length_s = typed.last.empty() ? usual_s : core::read_duration_s(typed.last);
  const bool end_lacks_day = is_time_of_day(plain(typed.to));
  const bool end_has_day = !typed.to.empty() && !end_lacks_day;
  Period period;
  if (length_s) period.to_s = now_s;
  if (end_has_day) period.to_s = calendar.read(typed.to);
  if (!typed.from.empty())
    period.from_s = is_time_of_day(plain(typed.from))
                        ? calendar.latest(typed.from, end_has_day ? period.to_s : now_s)
                        : calendar.read(typed.from);
  if (end_lacks_day)
    period.to_s =
        typed.from.empty() ? calendar.latest(typed.to, now_s) : calendar.next(typed.to, period.from_s);
  if (typed.from.empty() && length_s) period.from_s = std::max(period.from_s, period.to_s - *length_s);
  if (period.from_s >= period.to_s)
    throw std::invalid_argument(std::string("the period must end after it starts") +
                                (end_has_day && typed.from == typed.to ? ": a date is its day's start" : ""));
  return period;
}

}  // namespace oreflow::history
