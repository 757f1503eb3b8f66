#pragma once

#include <filesystem>
#include <oreflow/host.hpp>

namespace oreflow::sources {

// "frame2" before "frame10", letter case ignored. Names that are otherwise equal go by their bytes.
bool natural_less(std::string_view a, std::string_view b);

// The stills of one folder, or one video.
struct Clip {
  struct File {
    std::string name;
    std::string stem;  // for files made from it: unlike any other in its folder
  };

  std::string folder;  // below the listing's root: empty, or ending in "/"
  std::vector<File> files;
  bool is_video = false;

  // A video's path, or the folder of stills with its closing "/".
  std::string name() const { return is_video ? folder + files[0].name : folder.empty() ? "./" : folder; }
};

struct Listing {
  std::filesystem::path root;
  std::vector<Clip> clips;
};

// In reading order: a folder's own stills, then its videos and sub-folders. What the run itself
// writes is left out. Throws where there is nothing to read.
Listing list_input(const std::filesystem::path& input, Host& host);
// Only the clip of that name, for which only its own folder is read.
Listing list_clip(const std::filesystem::path& input, const std::string& name, Host& host);

}  // namespace oreflow::sources
