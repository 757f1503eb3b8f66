#include "xml.hpp"

#include <expat.h>

#include <charconv>
#include <stdexcept>

namespace oreflow::tables {
namespace {

constexpr std::size_t kPieceBytes = 64 << 10;
constexpr std::size_t kMaxBytesBetweenTags = 1 << 20;  // a cell has 32,767 letters at most
constexpr int kMaxDepth = 64;

std::string_view without_prefix(const char* name) {
  const char* end = name;
  for (; *end != '\0'; ++end)
    if (*end == ':') name = end + 1;
  return {name, end};
}

std::runtime_error damage(const std::string& cause) {
  return std::runtime_error("the workbook is damaged: " + cause);
}

}  // namespace

std::string_view Element::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2)
    if (without_prefix(pair[0]) == attribute) return pair[1];
  return {};
}

std::size_t whole_number(std::string_view digits) {
  std::size_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

// An exception must not pass through expat.
template <class Step>
void XmlReader::guarded(void* reader, Step step) {
  auto& self = *static_cast<XmlReader*>(reader);
  try {
    if (!self.failure_) step(self);
  } catch (...) {
    self.failure_ = std::current_exception();
    XML_StopParser(self.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(Archive& archive, const std::string& member, Visit on_start, Visit on_end)
    : archive_(archive),
      on_start_(std::move(on_start)),
      on_end_(std::move(on_end)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree),
      bytes_left_(archive.size_of(member)) {
  if (!parser_) throw std::bad_alloc();
  if (bytes_left_ > 0) archive.open(member);
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* reader, const char* name, const char** attributes) {
    guarded(reader, [&](XmlReader& self) {
      if (++self.depth_ > kMaxDepth) throw damage("its elements are nested more than 64 deep");
      self.bytes_since_tag_ = 0;
      self.text_.clear();
      self.on_start_({without_prefix(name), attributes});
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* reader, const char* name) {
    guarded(reader, [&](XmlReader& self) {
      --self.depth_;
      if (self.on_end_) self.on_end_({without_prefix(name), nullptr, self.text_});
      self.text_.clear();
    });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* reader, const char* letters, int count) {
    guarded(reader, [&](XmlReader& self) { self.text_.append(letters, count); });
  });
  // ECMA-376 forbids it, as its entities can multiply.
  XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* reader, const char*, const char*, const char*, int) {
    guarded(reader, [](XmlReader& /*self*/) { throw damage("it has a DOCTYPE"); });
  });
}

void XmlReader::read_piece() {
  const std::size_t count = std::min(bytes_left_, kPieceBytes);
  auto* const buffer = static_cast<char*>(XML_GetBuffer(parser_.get(), static_cast<int>(count)));
  if (buffer == nullptr) throw std::bad_alloc();
  archive_.read({buffer, count});
  bytes_left_ -= count;
  bytes_since_tag_ += count;
  const XML_Status status = XML_ParseBuffer(parser_.get(), static_cast<int>(count), bytes_left_ == 0 ? 1 : 0);
  if (failure_) std::rethrow_exception(failure_);
  if (status != XML_STATUS_OK) throw damage(XML_ErrorString(XML_GetErrorCode(parser_.get())));
  if (bytes_since_tag_ > kMaxBytesBetweenTags)
    throw std::runtime_error("a text in a workbook may have 1 MiB at most");
}

void XmlReader::read_all() {
  while (bytes_left_ > 0) read_piece();
}

}  // namespace oreflow::tables
