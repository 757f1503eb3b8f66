#include "text_file.hpp"

#include <unicode/ucnv.h>

#include <boost/locale/encoding.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "text.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kLongestLine = 16 << 20;
constexpr const char* kExcelsEncoding = "windows-1252";

void check(bool was_read) {
  if (!was_read) throw std::runtime_error("it changed or failed while it was being read");
}

std::string decoded(std::string_view bytes, const std::string& encoding) try {
  return boost::locale::conv::to_utf<char>(bytes.begin(), bytes.end(), encoding, boost::locale::conv::stop);
} catch (const boost::locale::conv::conversion_error&) {
  throw std::runtime_error("not text in " + encoding + ": save it as CSV in UTF-8, or set encoding");
}

}  // namespace

TextFile::TextFile(const std::string& path, const std::string& encoding, std::vector<std::string>& notes)
    : stream_(std::make_unique<std::ifstream>(path, std::ios::binary)),
      size_(std::filesystem::file_size(path)),
      encoding_(encoding),
      notes_(notes) {
  std::string bytes;
  append_bytes(4, bytes);
  int mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), std::ssize(bytes), &mark_bytes, &status);
  stream_->seekg(mark_bytes);
  position_ = mark_bytes;
  if (marked == nullptr || std::string_view(marked) == "UTF-8") return;
  // In UTF-16 a line does not end with a byte, so it is decoded at once.
  bytes.clear();
  append_bytes(size_, bytes);
  bytes = decoded(bytes, marked);
  size_ = bytes.size();
  position_ = 0;
  stream_ = std::make_unique<std::istringstream>(std::move(bytes));
}

void TextFile::append_bytes(std::size_t count, std::string& text) {
  count = std::min(count, size_ - position_);
  text.resize(text.size() + count);
  check(!stream_->read(text.data() + text.size() - count, static_cast<std::streamsize>(count)).fail());
  position_ += count;
}

void TextFile::append_lines(std::size_t bytes, std::string& text) {
  const std::size_t start = text.size();
  append_bytes(bytes, text);
  const std::size_t longest = text.size() + kLongestLine;
  for (std::streambuf& rest = *stream_->rdbuf();
       !at_end() && text.back() != '\n' && (text.back() != '\r' || rest.sgetc() == '\n'); ++position_) {
    if (text.size() > longest) throw std::runtime_error("a line may have 16 MiB at most");
    check(rest.sgetc() != EOF);
    text += static_cast<char>(rest.sbumpc());
  }
  const std::string_view added = std::string_view(text).substr(start);
  if (is_utf8(added)) return;
  if (encoding_.empty()) {
    encoding_ = kExcelsEncoding;
    notes_.push_back("not UTF-8, so read as " + encoding_ + " (set encoding for another)");
  }
  text.replace(start, added.size(), decoded(added, encoding_));
}

}  // namespace oreflow::tables
