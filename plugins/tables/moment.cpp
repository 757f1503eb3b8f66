#include "moment.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kLongestMoment = 64;

// English, Spanish, German, Portuguese and French, as far as their beginnings tell them apart.
constexpr std::array<std::string_view, 12> kMonths{" january enero januar janeiro janvier ",
                                                   " february febrero februar fevereiro ",
                                                   " march marzo mrz mars ",
                                                   " april abril avril ",
                                                   " may mayo mai maio ",
                                                   " june junio juni junho juin ",
                                                   " july julio juli julho juillet ",
                                                   " august agosto ",
                                                   " september septiembre setembro septembre ",
                                                   " october octubre oktober outubro octobre ",
                                                   " november noviembre novembro novembre ",
                                                   " december diciembre dezember dezembro "};
constexpr std::string_view kWeekdays = " monday tuesday wednesday thursday friday saturday sunday ";

bool abbreviates(std::string_view word, std::string_view list) {
  return word.size() >= 3 && list.find(' ' + std::string(word)) != std::string_view::npos;
}

// Each call takes what it names from the front of the text, or takes nothing.
struct Scanner {
  struct Digits {
    int value = 0;
    int count = 0;
  };

  std::string_view rest;

  bool take(std::string_view letters) {
    if (!rest.starts_with(letters[0]) || !rest.starts_with(letters)) return false;
    rest.remove_prefix(letters.size());
    return true;
  }
  bool take_any(std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices, [this](std::string_view letters) { return take(letters); });
  }
  void skip(std::string_view letters) {
    while (!rest.empty() && std::ranges::count(letters, rest[0]) > 0) rest.remove_prefix(1);
  }
  Digits digits(int most) {
    Digits found;
    for (; found.count < most && !rest.empty() && is_digit(rest[0]); ++found.count, rest.remove_prefix(1))
      found.value = found.value * 10 + (rest[0] - '0');
    return found;
  }
  std::string_view next_word() const {
    return {rest.begin(),
            std::ranges::find_if(rest, [](char letter) { return letter < 'a' || letter > 'z'; })};
  }
  // A month's name has no digits.
  Digits date_part() {
    const std::string_view word = next_word();
    for (std::size_t month = 0; !word.empty() && month < kMonths.size(); ++month)
      if (abbreviates(word, kMonths[month]) && take(word)) return {static_cast<int>(month) + 1, 0};
    const Digits found = digits(8);
    if (!next_word().empty()) take_any({"st", "nd", "rd", "th"});
    return found;
  }
  bool date_separator() {
    const std::size_t before = rest.size();
    take_any({"年", "月", " de "});
    skip("-/., ");
    return rest.size() < before;
  }
};

bool scan_date(Scanner& text, Moment& moment) {
  if (abbreviates(text.next_word(), kWeekdays) && text.next_word() != "mar") text.take(text.next_word());
  text.skip("., ");
  const auto first = text.date_part();
  if (first.count == 8) {
    moment = {true, first.value / 10000, first.value / 100 % 100, first.value % 100};
    return moment.year >= 1900 && moment.year < 2200;
  }
  const char separator = text.rest.empty() ? '\0' : text.rest[0];
  if (first.value == 0 || !text.date_separator()) return false;
  const auto second = text.date_part();
  if (second.value == 0 || second.count > 2 || !text.date_separator()) return false;
  const auto third = text.digits(4);
  text.take("日");
  const bool named = first.count == 0 || second.count == 0;
  if (!named && (separator == ' ' || separator == ',')) return false;
  if (first.count == 4) {
    moment = {true, first.value, second.value, third.value};
    return third.count == 1 || third.count == 2;
  }
  // POSIX's rule for two digits.
  const int century = third.value < 69 ? 2000 : 1900;
  moment = {true,         third.value + (third.count == 2 ? century : 0),
            second.value, first.value,
            !named,       separator == '.'};
  if (first.count == 0) std::swap(moment.day, moment.month);
  return first.count <= 2 && (third.count == 2 || third.count == 4);
}

bool scan_offset(Scanner& text, Moment& moment) {
  text.skip(" ");
  if (text.rest.empty()) return true;
  if (text.take_any({"z", "utc", "gmt"})) moment.offset_s = 0;
  const bool behind = text.rest.starts_with('-');
  if (text.take_any({"+", "-"})) {
    const auto hours = text.digits(2);
    text.take(":");
    const auto minutes = text.digits(2);
    if (hours.count == 0 || hours.value > 14 || minutes.value > 59) return false;
    moment.offset_s = (behind ? -60 : 60) * (hours.value * 60 + minutes.value);
  }
  return text.rest.empty();
}

bool scan_clock(Scanner& text, Moment& moment) {
  const auto separator = [&] { return text.take_any({":", "h"}) || (moment.has_date && text.take(".")); };
  const auto hours = text.digits(2);
  const bool separated = separator();
  const auto minutes = text.digits(2);
  separator();
  const auto whole_seconds = text.digits(2);
  double seconds = whole_seconds.value;
  if (whole_seconds.count > 0 && text.take_any({".", ","})) {
    const auto fraction = text.digits(9);
    seconds += fraction.value / std::pow(10, fraction.count);
  }
  text.skip(" ");
  const bool morning = text.rest.starts_with('a') && text.take_any({"am", "a.m.", "a. m."});
  const bool afternoon = text.rest.starts_with('p') && text.take_any({"pm", "p.m.", "p. m."});
  int hour = hours.value;
  if (morning || afternoon) {
    if (hour > 12) return false;
    hour = hour % 12 + (afternoon ? 12 : 0);
  } else if (minutes.count != 2 || (!separated && !moment.has_date)) {
    return false;
  }
  moment.clock_s = hour * 3600 + minutes.value * 60 + seconds;
  // "06:00-14:00" is a shift, not a time with an offset.
  if (!text.rest.empty() && text.rest[0] == '-' && whole_seconds.count == 0 && !moment.has_date) return false;
  return hours.count > 0 && minutes.value < 60 && seconds < 61 && *moment.clock_s <= 24 * 3600 &&
         scan_offset(text, moment);
}

}  // namespace

[[gnu::flatten]] std::optional<Moment> parse_moment(std::string_view text) {
  if (text.empty() || text.size() > kLongestMoment) return std::nullopt;
  const std::string letters = plain(text);
  Scanner scanner{letters};
  Moment moment;
  if (scan_date(scanner, moment)) {
    if (scanner.rest.empty()) return moment;
    scanner.take(" at ");
    scanner.skip("t_, ");
  } else {
    scanner = {letters};
    moment = {};
  }
  return scan_clock(scanner, moment) ? std::optional(moment) : std::nullopt;
}

}  // namespace oreflow::tables
