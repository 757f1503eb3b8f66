#include "clip_store.hpp"

#include <algorithm>
#include <fstream>

#include "imageio/file_time.hpp"
#include "output/output_file.hpp"

namespace oreflow::clips {
namespace {

namespace fs = std::filesystem;

constexpr std::array kShelfNames{"periodic", "alarms"};
constexpr const char* kLabel = "clip.txt";
constexpr std::uint64_t kBlockBytes = 4096;
constexpr std::uint64_t kEmptyClipBytes = 2 * kBlockBytes;  // its folder and its label
constexpr std::uintmax_t kLeftFreeBytes = 100'000'000;

std::uint64_t on_disk(std::uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

// With the folder's name in it, a clip that someone renames or copies is theirs.
std::string heading(const fs::path& clip) { return "oreflow clip, format 1: " + clip.filename().string(); }

bool is_own_clip(const fs::directory_entry& entry) {
  std::error_code unreadable;
  if (entry.is_symlink(unreadable) || !fs::is_regular_file(entry.path() / kLabel, unreadable)) return false;
  std::string line;
  std::getline(std::ifstream(entry.path() / kLabel), line);
  return line == heading(entry);
}

std::string picture_name(double time_s) { return imageio::file_time(time_s) + ".jpg"; }

// Also what a killed process left half written.
bool is_own_picture(const fs::directory_entry& entry) {
  if (entry.is_symlink() || !entry.is_regular_file()) return false;
  const std::string name = entry.path().filename();
  const auto alike = [](char a, char b) {
    return a == b || (std::min(a, b) >= '0' && std::max(a, b) <= '9');
  };
  return std::ranges::equal(name, picture_name(0), alike) ||
         (name.starts_with(".oreflow-") && name.ends_with(".tmp"));
}

void remove_clip(const fs::path& clip) {
  std::error_code gone;
  if (!is_own_clip(fs::directory_entry(clip, gone))) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(clip))
    if (is_own_picture(entry)) fs::remove(entry);
  fs::remove(clip / kLabel);
  std::error_code holds_other_files;
  fs::remove(clip, holds_other_files);
}

}  // namespace

void ClipStore::Shelf::grow(std::uint64_t more) {
  clips.back().bytes += more;
  bytes += more;
}

ClipStore::ClipStore(fs::path root, std::uint64_t quota_bytes)
    : root_(std::move(root)), quota_bytes_(quota_bytes) {}

ClipStore::Shelf ClipStore::survey(const fs::path& folder) {
  Shelf shelf;
  if (!fs::exists(folder)) return shelf;
  for (const fs::directory_entry& clip : fs::directory_iterator(folder)) {
    if (!is_own_clip(clip)) continue;
    shelf.clips.push_back({clip, 0});
    shelf.grow(kEmptyClipBytes);
    for (const fs::directory_entry& entry : fs::directory_iterator(clip))
      if (is_own_picture(entry)) shelf.grow(on_disk(entry.file_size()));
  }
  std::sort(shelf.clips.begin(), shelf.clips.end(),
            [](const Clip& a, const Clip& b) { return a.path < b.path; });
  return shelf;
}

void ClipStore::add(const ClipName& name, double time_s, std::string_view jpeg) {
  if (!surveyed_) shelves_ = {survey(root_ / kShelfNames[0]), survey(root_ / kShelfNames[1])};
  surveyed_ = true;
  Shelf& shelf = shelves_[static_cast<int>(name.kind)];
  if (shelf.open_number != name.number) shelf.open_number = 0;
  make_room(on_disk(jpeg.size()) + (shelf.open_number == 0 ? kEmptyClipBytes : 0), shelf);
  fs::create_directories(root_);
  // Measurements matter more than clips, and may share the disk.
  if (const fs::space_info disk = fs::space(root_);
      disk.available < std::min(kLeftFreeBytes, disk.capacity / 20))
    throw std::runtime_error("the disk of " + root_.string() + " is nearly full");
  if (shelf.open_number == 0 || !fs::exists(shelf.clips.back().path / kLabel)) begin(name, shelf);
  const output::OutputFolder folder(shelf.clips.back().path, false);
  if (shelf.open_note != name.note) folder.write(kLabel, heading(shelf.clips.back().path) + "\n" + name.note);
  shelf.open_note = name.note;
  folder.write(picture_name(time_s), jpeg);
  shelf.grow(on_disk(jpeg.size()));
}

// The kind that takes more room gives way, so that a storm of alarms leaves clips to train on.
void ClipStore::make_room(std::uint64_t bytes, const Shelf& growing) {
  if ((growing.open_number != 0 ? growing.clips.back().bytes : 0) + bytes > quota_bytes_)
    throw std::runtime_error("one clip is larger than the quota");
  while (shelves_[0].bytes + shelves_[1].bytes + bytes > quota_bytes_) {
    Shelf* shelf = nullptr;
    for (Shelf& other : shelves_)
      if (other.can_spare(&other == &growing && other.open_number != 0) &&
          (shelf == nullptr || other.bytes > shelf->bytes))
        shelf = &other;
    if (shelf == nullptr) return;
    remove_clip(shelf->clips.front().path);
    shelf->bytes -= shelf->clips.front().bytes;
    shelf->clips.pop_front();
    if (shelf->clips.empty()) shelf->open_number = 0;
  }
}

void ClipStore::begin(const ClipName& name, Shelf& shelf) {
  const fs::path folder = root_ / kShelfNames[static_cast<int>(name.kind)];
  fs::create_directories(folder);
  fs::path clip = folder / name.folder;
  for (int copy = 2; !fs::create_directory(clip); ++copy)
    clip = folder / (name.folder + "-" + std::to_string(copy));
  try {
    output::OutputFolder(clip, false).write(kLabel, heading(clip) + "\n" + name.note);
  } catch (const std::exception&) {
    fs::remove(clip);
    throw;
  }
  shelf.clips.push_back({clip, 0});
  shelf.grow(kEmptyClipBytes);
  shelf.open_number = name.number;
  shelf.open_note = name.note;
}

}  // namespace oreflow::clips
