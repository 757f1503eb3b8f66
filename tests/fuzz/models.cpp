// Model files, what each learner stores in them, and the feature cache.
#include <algorithm>
#include <charconv>
#include <oreflow/estimator.hpp>
#include <oreflow/testing.hpp>

#include "harness.hpp"
#include "learning/feature_cache.hpp"
#include "learning/files.hpp"
#include "learning/model.hpp"

namespace oreflow::fuzz {
namespace {

// The data file. Its checksum and the index are made here.
OREFLOW_FUZZ_TARGET(model) {
  const std::string name = "fitted-" + core::digest(input) + ".cbor";
  const std::string path = write_scratch(name, input);
  write_scratch("model.json", R"({"format": 1, "data": ")" + name + "\"}");
  const bool loaded = accepts([] { core::load_model(scratch_folder()); });
  std::filesystem::remove(path);
  return loaded;
}

std::filesystem::path make_cache_entry() {
  const std::filesystem::path folder = scratch_folder() / "cache";
  setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  core::write_cached("entry", {});
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder))
    if (file.path().filename() == "entry") return file;
  throw Violation{"the cache has a file for each key"};
}

// An entry without its checksum.
OREFLOW_FUZZ_TARGET(feature_cache) {
  static const std::filesystem::path kEntry = make_cache_entry();
  write_scratch(kEntry, core::digest(input).append(input));
  const std::optional<core::Measured> measured = core::read_cached("entry");
  if (!measured) return false;
  for (const Sample& sample : measured->samples)
    require(sample.origin <= Origin::simulated, "an origin exists");
  for (const auto& track : measured->tracks) {
    require(track.second.readings.size() == measured->samples.size(),
            "a track has a reading for each sample");
    for (const core::Reading& reading : track.second.readings)
      require(reading.verdict.quality <= Quality::bad, "a quality exists");
  }
  return true;
}

struct Learner {
  const NodeType* type;
  FittedState fitted;
};

std::unique_ptr<Node> small_node(const NodeType& type) {
  static const std::map<std::string, std::string> kSmall{{"trees", "2"}, {"hidden", "3"}, {"epochs", "2"}};
  std::unique_ptr<Node> node = type.create();
  for (ParamBase* param : node->declared_params())
    if (const auto given = kSmall.find(param->info().name); given != kSmall.end())
      param->assign(Setting::scalar(given->second));
  return node;
}

Dataset small_dataset(Task task) {
  Dataset data{.features = {"x", "y"}, .rows = 12, .task = task, .target = "t", .classes = {"a", "b", "c"}};
  for (int row = 0; row < 12; ++row) {
    data.values.insert(data.values.end(), {row % 3 + std::sin(row), std::cos(row)});
    data.labels.push_back(row % 3);
    data.targets.push_back(row % 3);
    data.parts.push_back(row / 6);
  }
  return data;
}

std::map<std::string, Learner> fit_learners() {
  std::map<std::string, Learner> learners;
  for (const OreflowExport& entry : exports()) {
    if (std::string_view(entry.interface) != kNodeInterface) continue;
    const auto* type = static_cast<const NodeType*>(entry.create());
    const std::unique_ptr<Node> node = type->create();
    if (dynamic_cast<Estimator*>(node.get()) == nullptr) continue;
    const std::unique_ptr<Node> small = small_node(*type);
    auto& estimator = dynamic_cast<Estimator&>(*small);
    estimator.fit(small_dataset(*estimator.predicts()));
    estimator.save((learners[entry.name] = {type}).fitted);
  }
  return learners;
}

// Any other name stands for one of those that exist, so that no mutation is wasted.
template <class Map>
auto& named(Map& map, std::string_view name) {
  const auto found = map.find(std::string(name));
  if (found != map.end()) return found->second;
  return std::next(map.begin(), std::hash<std::string_view>()(name) % map.size())->second;
}

template <class Number>
Number number_in(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// "ENTRY POSITION VALUE" changes a number, and "ENTRY SIZE" cuts or pads the entry.
void edit(FittedState& state, std::string_view line) {
  std::vector<double>& numbers = named(state.number_entries, take_until(line, " "));
  const auto position = number_in<std::uint8_t>(take_until(line, " "));
  if (line.empty())
    numbers.resize(position);
  else if (!numbers.empty())
    numbers[position % numbers.size()] = number_in<double>(line);
}

// A node type, and on each further line an edit of what it has learned.
OREFLOW_FUZZ_TARGET(learner) {
  static const std::map<std::string, Learner> kLearners = fit_learners();
  const Learner& learner = named(kLearners, take_until(input, "\n"));
  FittedState state = learner.fitted;
  while (!input.empty()) edit(state, take_until(input, "\n"));
  return accepts([&] {
    const std::unique_ptr<Node> node = small_node(*learner.type);
    auto& estimator = dynamic_cast<Estimator&>(*node);
    estimator.load(state);
    testing::TestHost host;
    Setup setup{.input_columns = {{"x"}, {"y"}}};
    estimator.attach(host, setup);
    for (const double x : {0.0, 2.0, -1e300, static_cast<double>(NAN)}) {
      const Sample sample;
      Verdict verdict;
      Context context{sample, verdict};
      const Record answer = estimator(Record{{0, x}, {1, 0.5}}, context);
      require(!answer[0].empty() || verdict.quality != Quality::good, "an empty prediction is flagged");
    }
  });
}

}  // namespace
}  // namespace oreflow::fuzz
