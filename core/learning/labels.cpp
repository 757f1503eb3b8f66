#include "learning/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <filesystem>

namespace oreflow::core {
namespace {

constexpr std::size_t kMaxClasses = 100;
constexpr std::size_t kMostClassesGuessed = 20;

std::optional<double> number_in(const Cell& cell) {
  if (cell.text() == nullptr) return cell.number();
  try {
    double number = 0;
    read(Setting::scalar(*cell.text()), number);
    return number;
  } catch (const SettingError&) {
    return std::nullopt;
  }
}

std::string class_name(const Cell& cell) {
  return cell.text() != nullptr ? *cell.text() : fmt::format("{}", cell.number().value_or(0));
}

std::string class_key(const std::string& name) {
  return lower_case(name.ends_with('.') ? name.substr(0, name.size() - 1) : name);
}

std::vector<double> as_numbers(const Matches& matches, const std::vector<std::size_t>& used) {
  std::vector<double> numbers(matches.values.size(), NAN);
  for (const std::size_t entry : used) {
    const auto number = number_in(matches.values[entry]);
    if (!number)
      throw std::runtime_error(
          fmt::format("this graph estimates a number, not '{1}' as in {0}: name a column of numbers with "
                      "--labels and --target",
                      matches.origin, class_name(matches.values[entry])));
    numbers[entry] = *number;
  }
  return numbers;
}

// "High", "high" and "high." are one class, spelt as it first appears.
std::vector<double> as_classes(const Matches& matches, const std::vector<std::size_t>& used,
                               std::vector<std::string>& classes) {
  struct Class {
    std::string spelling;
    std::vector<std::size_t> entries;
  };
  std::map<std::string, Class> by_key;
  std::map<std::string, Class*> by_spelling;
  for (const std::size_t entry : used) {
    const std::string name = class_name(matches.values[entry]);
    Class*& found = by_spelling[name];
    if (found == nullptr) found = &by_key.emplace(class_key(name), Class{name}).first->second;
    found->entries.push_back(entry);
    if (by_key.size() > kMaxClasses)
      throw std::runtime_error(fmt::format(
          "'{}' of {} has more than {} values, too many for classes: use a regressor, or another --target",
          matches.target, matches.origin, kMaxClasses));
  }
  std::vector<double> positions(matches.values.size(), NAN);
  for (const auto& [key, found] : by_key) {
    for (const std::size_t entry : found.entries) positions[entry] = static_cast<double>(classes.size());
    classes.push_back(found.spelling);
  }
  return positions;
}

std::vector<double> by_sample(const std::vector<double>& by_entry, const Matches& matches) {
  std::vector<double> values;
  values.reserve(matches.entry_of.size());
  for (const std::size_t entry : matches.entry_of)
    values.push_back(entry == Matches::kNone ? NAN : by_entry[entry]);
  return values;
}

}  // namespace

// Of any script, as classes and files are named in the plant's language.
std::string lower_case(std::string text) try {
  namespace conv = boost::locale::conv;
  static const std::locale kUnicode("C.UTF-8");
  return conv::utf_to_utf<char>(boost::to_lower_copy(conv::utf_to_utf<wchar_t>(text, conv::stop), kUnicode));
} catch (const boost::locale::conv::conversion_error&) {
  return text;
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<long>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

double Labels::position_of(const std::string& name) const {
  return static_cast<double>(std::ranges::find(classes, class_key(name), class_key) - classes.begin());
}

Matches match_folders(const std::vector<Sample>& samples, const std::string& target, const std::string& input,
                      const std::vector<std::string>& known) {
  Matches matches{.origin = "the input's folder names", .target = target.empty() ? "class" : target};
  std::map<std::string, std::size_t> entries;
  for (const Sample& sample : samples) {
    const std::string folder = sample.source.substr(0, sample.source.find('/'));
    const bool unlabelled = folder == sample.source ||
                            (!entries.contains(folder) &&
                             (lower_case(folder) == "unlabelled" || lower_case(folder) == "unlabeled"));
    if (!unlabelled && entries.emplace(folder, matches.values.size()).second)
      matches.values.emplace_back(folder);
    matches.entry_of.push_back(unlabelled ? Matches::kNone : entries[folder]);
  }
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(known, lower_case(name), lower_case) > 0;
  };
  if (std::ranges::none_of(entries, [&](const auto& entry) { return is_known(entry.first); })) {
    for (const std::filesystem::path& folder : std::filesystem::absolute(input).lexically_normal()) {
      if (!is_known(folder)) continue;
      matches.values = {Cell(folder.string())};
      matches.entry_of.assign(samples.size(), 0);
    }
  }
  if (matches.values.empty())
    throw std::runtime_error(
        "there are no labels: put the frames of each class in a folder named after it, or give --labels");
  return matches;
}

Matches match_record(const Track& track, const std::string& target, const std::set<std::string>& assays) {
  Matches matches{.origin = "the input", .target = target};
  const auto position = [&](const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(track.columns, name, &ColumnInfo::name) -
                                    track.columns.begin());
  };
  const auto cells = [&](std::size_t column) {
    std::vector<Cell> values;
    values.reserve(track.readings.size());
    for (const Reading& reading : track.readings)
      values.push_back(reading.record ? (*reading.record)[column] : Cell());
    return values;
  };
  matches.values = cells(position(target));
  for (std::size_t i = 0; i < matches.values.size(); ++i) matches.entry_of.push_back(i);
  for (const std::string& name : assays)
    if (position(name) < track.columns.size())
      for (const Cell& cell : cells(position(name)))
        matches.assays[name].push_back(cell.number().value_or(NAN));
  return matches;
}

void merge_repeated_assays(const std::vector<Sample>& samples, Matches& matches) {
  std::vector<std::size_t> entry_of = matches.entry_of;
  std::vector<double> lengths_s;
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (!samples[i].time_s || !samples[i - 1].time_s) return;
    if (matches.values[i - 1].empty()) continue;
    if (matches.values[i] == matches.values[i - 1] && samples[i].clip == samples[i - 1].clip) {
      entry_of[i] = entry_of[i - 1];
      ++repeats;
    } else {
      lengths_s.push_back(*samples[i].time_s - *samples[entry_of[i - 1]].time_s);
    }
  }
  if (lengths_s.empty() || repeats < lengths_s.size() || median(lengths_s) <= 0) return;
  matches.entry_of = std::move(entry_of);
  matches.window_s = median(lengths_s);
}

std::string usual_target(const std::vector<std::string>& columns, const std::string& preferred) {
  for (const std::string& name :
       std::vector<std::string>{preferred, "class", "label", "state", "condition", "grade", "target"})
    if (std::ranges::count(columns, name) > 0) return name;
  return "";
}

Task likely_task(const Matches& matches, Task rather) {
  if (rather == Task::regression &&
      std::ranges::all_of(matches.values, [](const Cell& cell) { return cell.empty() || number_in(cell); }))
    return rather;
  std::set<double> numbers;
  for (const Cell& cell : matches.values) {
    if (cell.text() != nullptr) return Task::classification;
    if (cell.number() && numbers.size() <= kMostClassesGuessed) numbers.insert(*cell.number());
  }
  const bool whole = std::ranges::all_of(numbers, [](double number) { return number == std::round(number); });
  const bool few = numbers.size() <= kMostClassesGuessed && 2 * numbers.size() <= matches.values.size();
  return whole && few ? Task::classification : Task::regression;
}

Labels make_labels(const Matches& matches, Task task) {
  std::vector<bool> is_used(matches.values.size());
  for (const std::size_t entry : matches.entry_of)
    if (entry != Matches::kNone) is_used[entry] = !matches.values[entry].empty();
  std::vector<std::size_t> used;
  for (std::size_t entry = 0; entry < is_used.size(); ++entry)
    if (is_used[entry]) used.push_back(entry);
  if (used.empty())
    throw std::runtime_error(
        fmt::format("'{}' of {} is empty for every sample", matches.target, matches.origin));
  Labels labels{.task = task, .target = matches.target};
  labels.truth = by_sample(
      task == Task::regression ? as_numbers(matches, used) : as_classes(matches, used, labels.classes),
      matches);
  for (const auto& [name, values] : matches.assays) labels.assays[name] = by_sample(values, matches);
  return labels;
}

}  // namespace oreflow::core
