#include "text_table.hpp"

#include <chrono>
#include <fstream>
#include <oreflow/errors.hpp>
#include <utility>

#include "output/output_file.hpp"

namespace oreflow::sinks {
namespace {

namespace fs = std::filesystem;
using output::OutputFile;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kBufferBytes = 32 << 10;
constexpr std::chrono::milliseconds kLongestWait(1);
constexpr std::size_t kRowsBeforeFlood = 1000;
constexpr std::uintmax_t kLongestTornLine = 1 << 20;

std::string read_part(const fs::path& path, std::uintmax_t start, std::size_t count) {
  std::ifstream file(path, std::ios::binary);
  if (!file) output::fail(path, "rows cannot be added to a file that cannot be read");
  std::string part(count, '\0');
  file.seekg(static_cast<std::streamoff>(start)).read(part.data(), static_cast<std::streamsize>(count));
  part.resize(file.gcount());
  return part;
}

class TextTable : public RowWriter {
 public:
  TextTable(const std::string& path, std::unique_ptr<TextFormat> format, bool live, Host& host)
      : path_(path), format_(std::move(format)), host_(host), live_(live) {
    file_.emplace(path, live ? OutputFile::Mode::append : OutputFile::Mode::replace);
  }

  void write(Row row, bool measured) override {
    begin();
    format_->append(row, buffer_);
    buffer_has_measurements_ |= measured;
    // Nobody reads a staged file yet. Anything else may be watched, so rows wait only in a recording's flood.
    const bool in_flood = !live_ && ++rows_ > kRowsBeforeFlood && Clock::now() - flushed_at_ < kLongestWait;
    if (buffer_.size() >= kBufferBytes || (!in_flood && !file_->is_staged())) flush();
  }

  void finish(bool succeeded) override {
    if (!succeeded) return give_up();
    try {
      begin();
      flush();
      file_->commit();
    } catch (const Fatal&) {
      give_up();
      throw;
    }
  }

 private:
  // Waits for the first row, so that a run that never starts changes nothing.
  void begin() {
    if (!std::exchange(begun_, true))
      buffer_ = file_->is_staged() || file_->is_stream() ? format_->header() : resume();
  }

  // Makes the existing file fit for more rows, and gives what must come before them.
  std::string resume() try {
    const fs::path file = file_->written_path();
    const std::uintmax_t size = fs::file_size(file);
    if (size == 0) return format_->header();
    if (const std::string signature = format_->signature();
        read_part(file, 0, signature.size()) != signature) {
      const fs::path old = output::unused_name(file, "old");
      fs::rename(file, old);
      host_.log(LogLevel::warning, path_ + " had other columns, and is kept as " + old.string());
      file_.emplace(path_, OutputFile::Mode::append);
      std::error_code unsupported;
      fs::permissions(file, fs::status(old).permissions(), unsupported);
      return format_->header();
    }
    const std::uintmax_t count = std::min(size, kLongestTornLine);
    const std::string tail = read_part(file, size - count, count);
    if (tail.ends_with('\n')) return "";
    host_.log(LogLevel::warning, "the last line of " + path_ + " is incomplete: new rows start below it");
    return format_->ending_for(std::string_view(tail).substr(tail.rfind('\n') + 1));
  } catch (const fs::filesystem_error& error) {
    output::fail(path_, error.code().message());
  }

  void flush() {
    file_->write(buffer_);
    buffer_.clear();
    flushed_at_ = Clock::now();
    file_has_measurements_ |= buffer_has_measurements_;
  }

  void give_up() {
    if (!file_) return;
    try {
      if (!live_ && (buffer_has_measurements_ || file_->is_stream())) flush();
    } catch (const Fatal&) {
      // The run has failed already. The rows that did fit are still worth keeping.
    }
    if (file_->is_staged() && file_has_measurements_)
      host_.log(LogLevel::warning, "the rows so far are kept in " + file_->keep_as("partial").string());
    file_.reset();
  }

  std::string path_;
  std::unique_ptr<TextFormat> format_;
  Host& host_;
  bool live_;
  std::size_t rows_ = 0;
  Clock::time_point flushed_at_;
  std::optional<OutputFile> file_;
  std::string buffer_;
  bool begun_ = false;
  bool buffer_has_measurements_ = false;
  bool file_has_measurements_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> open_text_table(const std::string& path, std::unique_ptr<TextFormat> format,
                                           bool live, Host& host) {
  return std::make_unique<TextTable>(path, std::move(format), live, host);
}

}  // namespace oreflow::sinks
