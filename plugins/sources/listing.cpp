#include "listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <unordered_map>

#include "imageio/formats.hpp"

namespace oreflow::sources {
namespace {

namespace fs = std::filesystem;
using imageio::Medium;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
int folded(unsigned char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 'a' - 'A' : letter; }

// Takes the digits off the front, and gives them without leading zeros.
std::string_view take_number(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

bool is_stray(const std::string& name) {
  return name.starts_with('.') || name == "@eaDir" || name == "$RECYCLE.BIN" || name == "lost+found" ||
         name == "System Volume Information";
}

struct Entry {
  Clip::File file;
  Medium medium;  // none for a folder
};

// A file whose stem another shares keeps its extension. A video's stem names a folder.
void assign_stems(std::vector<Entry>& entries) {
  const auto key = [](const Entry& entry) {
    return imageio::lower_case(entry.file.stem) + (entry.medium == Medium::still ? "" : "/");
  };
  std::unordered_map<std::string, int> uses;
  for (Entry& entry : entries) {
    const std::string& name = entry.file.name;
    entry.file.stem = entry.medium == Medium::none ? name : name.substr(0, name.rfind('.'));
    ++uses[key(entry)];
  }
  for (Entry& entry : entries) {
    if (entry.medium == Medium::none || uses[key(entry)] == 1) continue;
    entry.file.stem = entry.file.name;
    while (!uses.emplace(key(entry), 1).second) entry.file.stem += '_';
  }
}

// The output of this run that holds the resolved path, if any.
std::optional<fs::path> output_around(fs::path resolved, Host& host) {
  for (; resolved.has_relative_path(); resolved = resolved.parent_path())
    if (host.is_claimed(resolved)) return resolved;
  return std::nullopt;
}

class Walk {
 public:
  Walk(Listing& listing, Host& host, bool descends = true)
      : listing_(listing), host_(host), descends_(descends) {}

  // Throws where the folder cannot be listed.
  void enter(const std::string& folder) {
    const fs::path path = listing_.root / folder;
    const std::string resolved = fs::canonical(path) / "";
    if (std::ranges::any_of(open_, [&](const std::string& outer) { return outer.starts_with(resolved); }))
      return pass_over(path, "it links back to a folder above it");
    const std::vector<Entry> entries = entries_of(path);
    Clip stills{.folder = folder};
    for (const Entry& entry : entries)
      if (entry.medium == Medium::still) stills.files.push_back(entry.file);
    if (!stills.files.empty()) listing_.clips.push_back(std::move(stills));
    open_.push_back(resolved);
    for (const Entry& entry : entries) {
      if (entry.medium == Medium::video) listing_.clips.push_back({folder, {entry.file}, true});
      if (entry.medium == Medium::none && descends_) try_to_enter(folder + entry.file.name + "/");
    }
    open_.pop_back();
  }

 private:
  void try_to_enter(const std::string& folder) {
    try {
      enter(folder);
    } catch (const fs::filesystem_error& error) {
      pass_over(listing_.root / folder, error.code().message());
    }
  }

  void pass_over(const fs::path& path, const std::string& cause) {
    host_.log(LogLevel::warning, fmt::format("{} is passed over: {}", path.string(), cause));
  }

  std::vector<Entry> entries_of(const fs::path& folder) {
    std::vector<Entry> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::string name = entry.path().filename();
      std::error_code dangling;
      const bool is_folder = entry.is_directory(dangling);
      const Medium medium = is_folder ? Medium::none : imageio::medium_of(name);
      if (is_stray(name) || (!is_folder && medium == Medium::none)) continue;
      if (entry.is_symlink() ? links_to_output(entry)
                             : medium != Medium::still && host_.is_claimed(entry.path())) {
        pass_over(entry, "this run writes there");
        continue;
      }
      entries.push_back({{std::move(name)}, medium});
    }
    std::ranges::sort(entries,
                      [](const Entry& a, const Entry& b) { return natural_less(a.file.name, b.file.name); });
    assign_stems(entries);
    return entries;
  }

  // Stills that are links mostly share their folders, so each of those is asked about once.
  bool links_to_output(const fs::directory_entry& link) {
    std::error_code dangling;
    fs::path target = fs::canonical(link.path(), dangling);
    if (imageio::medium_of(target.native()) == Medium::still) target = target.parent_path();
    const auto [answer, is_new] = in_output_.emplace(target, false);
    if (is_new) answer->second = output_around(target, host_).has_value();
    return answer->second;
  }

  Listing& listing_;
  Host& host_;
  bool descends_;
  std::vector<std::string> open_;  // the resolved folders that lead to the current one
  std::unordered_map<std::string, bool> in_output_;
};

// A file that the user names is read whatever its extension.
bool is_video(const fs::path& file) {
  const Medium promised = imageio::medium_of(file.native());
  if (promised != Medium::none) return promised == Medium::video;
  std::array<std::uint8_t, 16> head{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(head.data()), head.size());
  return imageio::format_of(head) == imageio::StillFormat::unknown;
}

[[noreturn]] void refuse(const fs::path& input, const std::string& cause) {
  throw std::runtime_error(fmt::format("cannot read {}: {}", input.string(), cause));
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (is_digit(left[0]) && is_digit(right[0])) {
      const std::string_view m = take_number(left);
      const std::string_view n = take_number(right);
      if (m != n) return std::pair(m.size(), m) < std::pair(n.size(), n);
      continue;
    }
    // With the dot first, "a.jpg" comes before "a (2).jpg" and "a-1.jpg".
    const int x = left[0] == '.' ? 0 : folded(left[0]);
    const int y = right[0] == '.' ? 0 : folded(right[0]);
    if (x != y) return x < y;
    left.remove_prefix(1);
    right.remove_prefix(1);
  }
  return left.size() == right.size() ? a < b : left.empty();
}

Listing list_input(const fs::path& input, Host& host) try {
  if (const auto output = output_around(fs::canonical(input), host))
    refuse(input, fmt::format("this run writes {}, which could overwrite it", output->string()));
  if (fs::is_regular_file(input))
    return {input.parent_path(), {{"", {{input.filename(), input.stem()}}, is_video(input)}}};
  if (!fs::is_directory(input)) refuse(input, "it is neither a file nor a folder");
  Listing listing{input};
  Walk(listing, host).enter("");
  if (listing.clips.empty()) refuse(input, "it holds no pictures or videos");
  return listing;
} catch (const fs::filesystem_error& error) {
  refuse(input, error.code().message());
}

Listing list_clip(const fs::path& input, const std::string& name, Host& host) try {
  if (name.starts_with('/') || ("/" + name).find("/../") != std::string::npos)
    refuse(name, "it does not lie below the input");
  Listing listing{input};
  if (fs::is_directory(input))
    Walk(listing, host, false).enter(name == "./" ? "" : name.substr(0, name.rfind('/') + 1));
  else
    listing = list_input(input, host);
  std::erase_if(listing.clips, [&](const Clip& clip) { return clip.name() != name; });
  if (listing.clips.empty()) refuse(input / name, "there is no such clip");
  return listing;
} catch (const fs::filesystem_error& error) {
  refuse(input / name, error.code().message());
}

}  // namespace oreflow::sources
