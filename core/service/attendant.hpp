#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/line.hpp"
#include "service/line_spec.hpp"
#include "service/publication.hpp"

namespace oreflow::core {

// A line from its start to its end. A restart or a reload makes a new one.
struct RunningLine {
  const LineSpec& spec;
  const Document& document;  // resolved
  Line& line;
  const Publication& publication;
  Environment& environment;
  std::filesystem::path folder;  // the line's own in the state folder, locked
};

// Serves a running line from outside its graph, in the line's own process: keeps its history, say. Lines that
// are live or kept have attendants. They are made once the nodes have started and before the first sample,
// and destroyed after the last sample, while the nodes still exist.
class Attendant {
 public:
  virtual ~Attendant() = default;

  // On a worker, in the order of the samples. It must not wait for a disk or a network.
  virtual void on_row(const Row& /*row*/) {}
  // To a request whose "ask" is one of its kind's `asks`. On any thread, several at once. "who" names the
  // person behind it. An exception's text goes back to the asker.
  virtual nlohmann::json answer(const nlohmann::json& request);
};

// A constant of this type, in the attendant's own file, adds it to every line.
struct AttendantKind {
  struct Description {
    std::vector<std::string> asks;
    std::vector<std::string> plant_keys;  // that a line may have for it in a plant file
    // Throws SettingError for what is wrong in those keys or their files. It changes nothing.
    void (*check)(const LineSpec&, const Document&, Environment&) = nullptr;
    // Null where the line needs none. An exception fails the line's start.
    std::unique_ptr<Attendant> (*make)(const RunningLine&) = nullptr;
    // The folder of a model that it loads, or empty. A reload restarts the line if that has changed.
    std::string (*model_folder)(const LineSpec&) = nullptr;
  };

  explicit AttendantKind(Description description);
  static const std::vector<Description>& all();
};

}  // namespace oreflow::core
