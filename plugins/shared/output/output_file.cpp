#include "output/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <oreflow/errors.hpp>

namespace oreflow::output {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

std::string last_error() { return std::generic_category().message(errno); }

// A closed pipe and a file size limit become errors of write(), which can be reported.
void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// Gives how many bytes it wrote. If that is not all, errno says why.
std::size_t write_all(int descriptor, std::string_view bytes) {
  std::size_t written = 0;
  while (written < bytes.size()) {
    const ssize_t count = ::write(descriptor, bytes.data() + written, bytes.size() - written);
    if (count >= 0) {
      written += count;
    } else if (errno == EAGAIN) {
      pollfd ready{.fd = descriptor, .events = POLLOUT};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return written;
}

// Of an ordinary file, unless somebody else has written to it since.
void take_back(int descriptor, std::size_t count) {
  struct stat status {};
  const off_t end = lseek(descriptor, 0, SEEK_CUR);
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == end &&
      ftruncate(descriptor, end - static_cast<off_t>(count)) == 0)
    lseek(descriptor, 0, SEEK_END);
}

// Opens a new hidden file beside `target`, and sets `staged` to its name.
int create_beside(const fs::path& target, fs::path& staged) {
  static std::atomic<unsigned> count;
  while (true) {
    staged = target.parent_path() / fmt::format(".oreflow-{}-{}.tmp", getpid(), count++);
    const int descriptor = ::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
}

bool is_taken(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

// Deepest first.
std::vector<fs::path> missing_folders(fs::path folder) {
  std::vector<fs::path> missing;
  for (; folder.has_relative_path() && !is_taken(folder); folder = folder.parent_path())
    missing.push_back(folder);
  return missing;
}

void make_folders(const fs::path& folder, const fs::path& blamed) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail(blamed, error.message());
}

// Also where the last link dangles. Links to open descriptors (/dev/stdout) are left alone.
fs::path followed(fs::path path) {
  for (int links = 0; links < kMostLinks && !path.native().starts_with("/proc/self/fd/"); ++links) {
    if (path.parent_path() == "/dev/fd") return "/proc/self/fd" / path.filename();
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

}  // namespace

void fail(const fs::path& path, const std::string& cause) {
  throw Fatal(fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path.string(), cause));
}

fs::path unused_name(const fs::path& path, std::string_view tag) {
  for (int number = 1;; ++number) {
    fs::path name = path;
    name.replace_filename(fmt::format("{}.{}{}{}", path.stem().string(), tag,
                                      number > 1 ? fmt::format("-{}", number) : "",
                                      path.extension().string()));
    if (!is_taken(name)) return name;
  }
}

OutputFile::OutputFile(const fs::path& path, Mode mode)
    : name_(path), target_(followed(path)), written_(target_) {
  ignore_write_signals();
  try {
    open(mode);
  } catch (...) {
    abandon();
    throw;
  }
}

void OutputFile::open(Mode mode) {
  if (name_ == "-") {
    stream_ = true;
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return check(descriptor_ >= 0);
  }
  if (!target_.has_filename()) fail(name_, "a file's name is needed, and this is a folder's");
  struct stat status {};
  const bool exists = stat(target_.c_str(), &status) == 0;
  check(exists || errno == ENOENT);
  stream_ = exists && (!S_ISREG(status.st_mode) || target_.native().starts_with("/proc/"));
  new_folders_ = missing_folders(target_.parent_path());
  make_folders(target_.parent_path(), name_);
  if (!stream_ && mode == Mode::replace) return open_staged();
  descriptor_ = ::open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | (exists ? 0 : O_CREAT), 0666);
  check(descriptor_ >= 0);
  created_ = !exists;
}

void OutputFile::open_staged() {
  struct stat old {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  check(!replaces || access(target_.c_str(), W_OK) == 0);
  descriptor_ = create_beside(target_, written_);
  check(descriptor_ >= 0);
  created_ = true;
  if (!replaces) return;
  // As far as this user and this file system allow.
  if (fchown(descriptor_, old.st_uid, old.st_gid) != 0) std::ignore = fchown(descriptor_, -1, old.st_gid);
  fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

void OutputFile::write(std::string_view bytes) {
  const std::size_t written = write_all(descriptor_, bytes);
  if (written == bytes.size()) return;
  const std::string cause = last_error();
  take_back(descriptor_, written);
  fail(name_, cause);
}

void OutputFile::commit() {
  // Some file systems report a full disk only now.
  check(stream_ || fsync(descriptor_) == 0 || errno == EINVAL);
  check(!is_staged() || rename(written_.c_str(), target_.c_str()) == 0);
  created_ = false;
  new_folders_.clear();
}

fs::path OutputFile::keep_as(std::string_view tag) {
  fs::path kept = unused_name(target_, tag);
  check(rename(written_.c_str(), kept.c_str()) == 0);
  created_ = false;
  return kept;
}

void OutputFile::abandon() noexcept {
  struct stat status {};
  if (created_ && (is_staged() || (fstat(descriptor_, &status) == 0 && status.st_size == 0)))
    unlink(written_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
  for (const fs::path& folder : new_folders_) rmdir(folder.c_str());  // only if empty
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) fail(name_, last_error());
}

OutputFolder::OutputFolder(const fs::path& path, bool live) : name_(path), live_(live) {
  ignore_write_signals();
  std::error_code error;
  resolved_ = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(name_, error.message());
  const std::vector<fs::path> missing = missing_folders(resolved_);
  const fs::path nearest = missing.empty() ? resolved_ : missing.back().parent_path();
  if (access((nearest / ".").c_str(), W_OK | X_OK) != 0) fail(name_, last_error());
}

void OutputFolder::write(const std::string& relative_name, std::string_view bytes) const {
  const fs::path shown = name_ / relative_name;
  const fs::path wanted = (resolved_ / relative_name).lexically_normal();
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(wanted.parent_path(), error);
  if (error) fail(shown, error.message());
  if (!(folder / "").native().starts_with((resolved_ / "").native()))
    fail(shown, "it leads out of " + name_.string());
  make_folders(folder, shown);

  // Renaming replaces a link, and never writes through it.
  fs::path target = folder / wanted.filename();
  if (live_ && is_taken(target)) target = unused_name(target, "continued");
  fs::path staged;
  const int descriptor = create_beside(target, staged);
  if (descriptor < 0) fail(shown, last_error());
  std::string cause = write_all(descriptor, bytes) == bytes.size() ? "" : last_error();
  if (close(descriptor) != 0 && cause.empty()) cause = last_error();
  if (cause.empty() && rename(staged.c_str(), target.c_str()) != 0) cause = last_error();
  if (cause.empty()) return;
  unlink(staged.c_str());
  fail(shown, cause);
}

}  // namespace oreflow::output
