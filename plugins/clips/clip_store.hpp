#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>

namespace oreflow::clips {

enum class Kind : std::uint8_t { periodic, alarms };

struct ClipName {
  Kind kind;
  std::uint64_t number;  // tells the clips of one run apart
  std::string folder;
  std::string note;  // for people
};

// A folder of clips within a quota. It deletes only what it wrote, in this run or an earlier one.
class ClipStore {
 public:
  ClipStore(std::filesystem::path root, std::uint64_t quota_bytes);

  // Throws where the picture cannot be kept.
  void add(const ClipName& name, double time_s, std::string_view jpeg);

 private:
  struct Clip {
    std::filesystem::path path;
    std::uint64_t bytes;
  };
  struct Shelf {
    std::deque<Clip> clips;  // oldest first
    std::uint64_t bytes = 0;
    std::uint64_t open_number = 0;  // of the last clip, while it grows
    std::string open_note;

    void grow(std::uint64_t more);
    bool can_spare(bool keeps_last) const { return clips.size() > (keeps_last ? 1U : 0U); }
  };

  static Shelf survey(const std::filesystem::path& folder);
  void make_room(std::uint64_t bytes, const Shelf& growing);
  void begin(const ClipName& name, Shelf& shelf);

  std::filesystem::path root_;
  std::uint64_t quota_bytes_;
  std::array<Shelf, 2> shelves_;
  bool surveyed_ = false;
};

}  // namespace oreflow::clips
