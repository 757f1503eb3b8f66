#include "learning/folds.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace oreflow::core {
namespace {

constexpr std::size_t kBlockPerGap = 20;

struct TooFewClips : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Divider {
 public:
  Divider(const std::vector<Sample>& samples, const Labels& labels, const Rows& rows, int wanted)
      : samples_(samples), labels_(labels), rows_(rows), wanted_(wanted) {
    labelled_.reserve(rows.size());
    auto clip = clips_.end();
    std::vector<Rows> by_class(classifies() ? labels.classes.size() : 1);
    for (const std::size_t row : rows) {
      if (!labels.has(row)) continue;
      const Sample& sample = samples[row];
      labelled_.push_back(row);
      timed_ = timed_ && sample.time_s;
      wall_clock_ = wall_clock_ && timed_ && sample.wall_clock;
      if (clip == clips_.end() || clip->first != sample.clip)
        clip = clips_.try_emplace(clips_.end(), sample.clip);
      clip->second.push_back(row);
      by_class[classifies() ? static_cast<std::size_t>(labels.truth[row]) : 0].push_back(row);
    }
    for (std::size_t label = 0; label < by_class.size(); ++label)
      if (!by_class[label].empty()) by_class_[label] = std::move(by_class[label]);
  }

  Folds divide(Split split) {
    if (labelled_.size() < 2) throw std::runtime_error("fewer than two labelled rows are left");
    folds_ = {.split = split == Split::automatic ? suitable() : split,
              .of_sample = std::vector<int>(samples_.size(), Folds::kNever)};
    if (folds_.split == Split::clip)
      by_clip();
    else if (folds_.split == Split::time)
      in_time();
    else
      in_blocks();
    // A class seen in one stretch of time only could never be both learned and tested.
    if (split == Split::automatic && folds_.split == Split::time && some_class_has_one_fold())
      return divide(Split::blocks);
    place_unlabelled();
    return std::move(folds_);
  }

 private:
  using List = std::span<const std::size_t>;

  bool classifies() const { return labels_.task == Task::classification; }

  bool clips_are_pure() const {
    return std::ranges::all_of(clips_, [&](const auto& clip) {
      return std::ranges::all_of(
          clip.second, [&](std::size_t row) { return labels_.truth[row] == labels_.truth[clip.second[0]]; });
    });
  }

  Split suitable() const {
    if (classifies() && clips_are_pure())
      return clips_.size() > by_class_.size() ? Split::clip : Split::blocks;
    if (wall_clock_ || (timed_ && clips_.size() == 1)) return Split::time;
    return clips_.size() > 2 ? Split::clip : Split::blocks;
  }

  // Consecutive items share a fold. Short lists start at different folds, so that each gets some.
  int block_of(std::size_t item, std::size_t items, std::size_t list) const {
    const auto count = static_cast<std::size_t>(folds_.count);
    return static_cast<int>(items >= count ? item * count / items : (item + list * items) % count);
  }

  void by_clip() {
    // Classes: neighbouring clips of a class stay together. Numbers: each fold spans the range.
    std::map<double, std::vector<const Rows*>> lists;
    for (const auto& clip : clips_) {
      std::vector<double> truths;
      for (const std::size_t row : clip.second) truths.push_back(labels_.truth[row]);
      lists[median(truths)].push_back(&clip.second);
    }
    std::size_t longest = 0;
    for (const auto& list : lists) longest = std::max(longest, list.second.size());
    check_enough_clips();
    const bool dealt = !classifies() || !clips_are_pure();
    folds_.count = static_cast<int>(std::min<std::size_t>(wanted_, dealt ? clips_.size() : longest));
    std::size_t turn = 0;
    std::size_t position = 0;
    for (const auto& list : lists) {
      for (std::size_t i = 0; i < list.second.size(); ++i) {
        const int fold =
            dealt ? static_cast<int>(turn++ % folds_.count) : block_of(i, list.second.size(), position);
        for (const std::size_t row : *list.second[i]) folds_.of_sample[row] = fold;
      }
      ++position;
    }
  }

  void check_enough_clips() const {
    for (const auto& [truth, rows] : by_class_) {
      if (samples_[rows.front()].clip != samples_[rows.back()].clip) continue;
      const std::string who =
          classifies() ? fmt::format("class '{}' has", labels_.classes[truth]) : "the labelled rows have";
      throw TooFewClips(
          fmt::format("{} too few clips: one cannot be both learned from and tested on. Add a clip, or give "
                      "--split blocks, "
                      "which tests on other frames of the same clips and so flatters",
                      who));
    }
  }

  void in_time() {
    if (!timed_) throw std::runtime_error("--split time needs a time for every sample");
    Rows order = labelled_;
    const auto time_of = [&](std::size_t row) { return *samples_[row].time_s; };
    if (!std::ranges::is_sorted(order, {}, time_of)) std::ranges::stable_sort(order, {}, time_of);
    cut({order});
  }

  void in_blocks() {
    std::vector<List> lists;
    lists.reserve(by_class_.size());
    for (const auto& of_class : by_class_) lists.emplace_back(of_class.second);
    cut(lists);
  }

  void cut(const std::vector<List>& lists) {
    const std::size_t longest = std::ranges::max_element(lists, {}, &List::size)->size();
    const std::size_t shortest = std::ranges::min_element(lists, {}, &List::size)->size();
    folds_.count = static_cast<int>(std::clamp<std::size_t>(longest, 2, wanted_));
    folds_.gap = shortest / folds_.count / kBlockPerGap;
    if (folds_.split == Split::time)
      folds_.gap = std::max<std::size_t>(folds_.gap, shortest > kBlockPerGap ? 1 : 0);
    for (std::size_t list = 0; list < lists.size(); ++list)
      for (std::size_t i = 0; i < lists[list].size(); ++i)
        folds_.of_sample[lists[list][i]] = block_of(i, lists[list].size(), list);
  }

  bool some_class_has_one_fold() const {
    return classifies() && std::ranges::any_of(by_class_, [&](const auto& of_class) {
             const Rows& rows = of_class.second;
             return std::ranges::all_of(
                 rows, [&](std::size_t row) { return folds_.of_sample[row] == folds_.of_sample[rows[0]]; });
           });
  }

  // An unlabelled row goes with the labelled ones of its clip.
  void place_unlabelled() {
    for (const std::size_t row : rows_) {
      const auto clip = labels_.has(row) ? clips_.end() : clips_.find(samples_[row].clip);
      if (clip == clips_.end()) continue;
      const auto next = std::ranges::lower_bound(clip->second, row);
      if (next != clip->second.end() || folds_.split == Split::clip)
        folds_.of_sample[row] = folds_.of_sample[next != clip->second.end() ? *next : clip->second.back()];
    }
  }

  const std::vector<Sample>& samples_;
  const Labels& labels_;
  const Rows& rows_;
  const int wanted_;
  Rows labelled_;
  std::map<std::uint64_t, Rows> clips_;
  bool timed_ = true;  // every labelled row is
  bool wall_clock_ = true;
  std::map<std::size_t, Rows> by_class_;  // one list for numbers
  Folds folds_;
};

}  // namespace

std::string Folds::method(Task task) const {
  const std::string kind =
      ratio.empty() ? fmt::format("{} folds", count) : fmt::format("a {} hold-out", ratio);
  if (split == Split::clip) return kind + " by clip";
  if (split == Split::time) return kind + " blocked in time";
  return fmt::format("{} of consecutive rows{}", kind,
                     task == Task::classification ? " within each class" : "");
}

Rows Folds::test(const Rows& rows, int fold, const Labels& labels) const {
  Rows chosen;
  std::ranges::copy_if(rows, std::back_inserter(chosen),
                       [&](std::size_t row) { return of_sample[row] == fold && labels.has(row); });
  return chosen;
}

Rows Folds::training(const Rows& rows, int fold, const Measured& measured) const {
  Rows held;
  std::ranges::copy_if(rows, std::back_inserter(held),
                       [&](std::size_t row) { return of_sample[row] == fold; });
  const auto too_near = [&](std::size_t early, std::size_t late) {
    if (measured.lookback_s == 0 && late - early > std::max(gap, measured.lookback_samples)) return false;
    const Sample& first = measured.samples[early];
    const Sample& second = measured.samples[late];
    if (first.clip != second.clip) return split == Split::time && late - early <= gap;
    const bool overlap_in_time =
        first.time_s && second.time_s && std::abs(*second.time_s - *first.time_s) < measured.lookback_s;
    return late - early <= gap || late - early < measured.lookback_samples || overlap_in_time;
  };
  Rows chosen;
  chosen.reserve(rows.size() - held.size());
  auto next = held.begin();
  for (const std::size_t row : rows) {
    if (next != held.end() && *next < row) ++next;
    if (next != held.end() && (*next == row || too_near(row, *next))) continue;
    if (next == held.begin() || !too_near(*std::prev(next), row)) chosen.push_back(row);
  }
  return chosen;
}

Folds make_folds(const std::vector<Sample>& samples, const Labels& labels, const Rows& rows, int wanted,
                 Split split) {
  Folds folds = Divider(samples, labels, rows, wanted).divide(split);
  for (std::size_t label = 0; label < labels.classes.size(); ++label)
    if (std::ranges::count(labels.truth, static_cast<double>(label)) == 1)
      throw std::runtime_error(
          fmt::format("class '{}' has only one row: it needs at least two", labels.classes[label]));
  return folds;
}

Folds make_hold_out(const std::vector<Sample>& samples, const Labels& labels, int training, int test,
                    Split split) {
  Folds folds = make_folds(samples, labels, all_rows(samples.size()), training + test, split);
  const int held = std::clamp(static_cast<int>(std::lround(1.0 * folds.count * test / (training + test))), 1,
                              std::max(folds.count - 1, 1));
  for (int& fold : folds.of_sample) {
    if (fold == Folds::kNever) continue;
    const bool tests = folds.split == Split::clip
                           ? (fold * held + folds.count / 2) % folds.count + held >= folds.count
                           : fold >= folds.count - held;
    fold = tests ? 0 : Folds::kNever;
  }
  folds.count = 1;
  folds.ratio = fmt::format("{}:{}", training, test);
  return folds;
}

Folds make_inner_folds(const std::vector<Sample>& samples, const Labels& labels, const Rows& rows,
                       Split split, int wanted) {
  Divider divider(samples, labels, rows, wanted);
  try {
    return divider.divide(split);
  } catch (const TooFewClips&) {
    return divider.divide(Split::blocks);
  }
}

}  // namespace oreflow::core
