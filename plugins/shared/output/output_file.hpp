#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow::output {

// Throws the Fatal for a file that cannot be written.
[[noreturn]] void fail(const std::filesystem::path& path, const std::string& cause);

// "froth.TAG.csv" beside "froth.csv", or "froth.TAG-2.csv" and so on where that is taken.
std::filesystem::path unused_name(const std::filesystem::path& path, std::string_view tag);

// A file that a run writes. Until `commit`, its end undoes it: what was there before stays, and the
// folders made for it go. Symbolic links are followed. "-", devices and pipes are written directly.
// Every failure is a Fatal.
class OutputFile {
 public:
  enum class Mode : std::uint8_t {
    replace,  // written under a hidden name, and renamed by `commit`
    append,   // whatever is written stays
  };

  OutputFile(const std::filesystem::path& path, Mode mode);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { abandon(); }

  bool is_stream() const { return stream_; }
  bool is_staged() const { return written_ != target_; }
  // Where the bytes go now.
  const std::filesystem::path& written_path() const { return written_; }

  // An ordinary file takes all of the bytes or none.
  void write(std::string_view bytes);
  void commit();
  // In place of `commit`: keeps a staged file under an unused name, and gives that.
  std::filesystem::path keep_as(std::string_view tag);

 private:
  void open(Mode mode);
  void open_staged();
  void abandon() noexcept;
  void check(bool succeeded) const;

  std::filesystem::path name_;  // as the user gave it
  std::filesystem::path target_;
  std::filesystem::path written_;
  std::vector<std::filesystem::path> new_folders_;  // deepest first
  int descriptor_ = -1;
  bool stream_ = false;
  bool created_ = false;
};

// A folder of one file per sample. It is made with its first file.
class OutputFolder {
 public:
  // Throws where it could not be written. A `live` line's files go beside earlier ones of their name.
  OutputFolder(const std::filesystem::path& path, bool live);

  // Thread-safe and atomic. Refuses a name that leads out of the folder.
  void write(const std::string& relative_name, std::string_view bytes) const;

 private:
  std::filesystem::path name_;
  std::filesystem::path resolved_;
  bool live_;
};

}  // namespace oreflow::output
