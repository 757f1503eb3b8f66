#pragma once

#include <exception>
#include <functional>
#include <string_view>

#include "archive.hpp"

struct XML_ParserStruct;

namespace oreflow::tables {

// The start or the end of an XML element. Names are without their prefix.
struct Element {
  std::string_view name;
  const char** attributes = nullptr;  // at its start
  std::string_view text;              // at its end

  bool is(std::string_view other) const { return name == other; }
  std::string_view operator[](std::string_view attribute) const;
};

// 0 for what is none.
std::size_t whole_number(std::string_view digits);

// Parses a member of a workbook piece by piece, in constant memory.
class XmlReader {
 public:
  using Visit = std::function<void(const Element&)>;

  XmlReader(Archive& archive, const std::string& member, Visit on_start, Visit on_end = nullptr);
  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;

  std::size_t bytes_left() const { return bytes_left_; }
  void read_piece();
  void read_all();

 private:
  template <class Step>
  static void guarded(void* reader, Step step);

  Archive& archive_;
  Visit on_start_;
  Visit on_end_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::size_t bytes_left_;
  std::size_t bytes_since_tag_ = 0;
  int depth_ = 0;
  std::string text_;
  std::exception_ptr failure_;
};

}  // namespace oreflow::tables
