#pragma once

#include <istream>
#include <memory>
#include <string>
#include <vector>

namespace oreflow::tables {

// A file as UTF-8, some lines at a time. `encoding` applies where it is not Unicode.
class TextFile {
 public:
  TextFile(const std::string& path, const std::string& encoding, std::vector<std::string>& notes);

  // Appends about that many bytes, up to the end of a line.
  void append_lines(std::size_t bytes, std::string& text);

  std::size_t size() const { return size_; }
  std::size_t position() const { return position_; }
  bool at_end() const { return position_ >= size_; }

 private:
  void append_bytes(std::size_t count, std::string& text);

  std::unique_ptr<std::istream> stream_;
  std::size_t size_;  // when it was opened: a logger may go on writing
  std::size_t position_ = 0;
  std::string encoding_;
  std::vector<std::string>& notes_;
};

}  // namespace oreflow::tables
