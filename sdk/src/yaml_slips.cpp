#include "yaml_slips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <optional>

namespace oreflow::detail {
namespace {

namespace utf = boost::locale::conv;
namespace parser = YAML::ErrorMsg;

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr const char* kSaveAsUtf8 = "save the file as UTF-8";

// What Notepad calls Unicode.
std::string from_utf16(const std::string& bytes) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8U |
                                   static_cast<unsigned char>(bytes[i + 1 - high]));
  return utf::utf_to_utf<char>(units);
}

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// Byte-order marks, and the zero-width spaces and direction marks that come along with pasted text.
bool starts_invisible(std::string_view text) {
  return static_cast<unsigned char>(text[0]) >= 0xE0 &&
         std::ranges::any_of(
             std::array{"\xEF\xBB\xBF", "\xE2\x80\x8B", "\xE2\x80\x8E", "\xE2\x80\xAA", "\xE2\x80\xAC"},
             [&](const char* mark) { return text.starts_with(mark); });
}

std::string with_plain_spaces(std::string_view rest) {
  std::string text;
  text.reserve(rest.size());
  while (!rest.empty()) {
    std::size_t taken = 1;
    if (rest[0] == '\r') {
      if (!rest.starts_with("\r\n")) text += '\n';
    } else if (starts_invisible(rest)) {
      taken = 3;
    } else if (rest.starts_with(kNoBreakSpace)) {
      taken = kNoBreakSpace.size();
      // Inside a word, it may be part of a file's name.
      const bool inside =
          !text.empty() && is_in_word(text.back()) && rest.size() > taken && is_in_word(rest[taken]);
      text += inside ? kNoBreakSpace : " ";
    } else {
      text += rest[0];
    }
    rest.remove_prefix(taken);
  }
  return text;
}

struct TextLine {
  int number;
  std::size_t start;
  std::string_view indentation;
  std::string_view content;

  bool says_nothing() const { return content.empty() || content.starts_with('#'); }
};

// The first for which `fits` is true.
template <class Fits>
std::optional<TextLine> find_line(std::string_view text, const Fits& fits) {
  int number = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view whole = text.substr(start, text.find('\n', start) - start);
    const std::size_t indent = std::min(whole.find_first_not_of(" \t"), whole.size());
    const TextLine line{++number, start, whole.substr(0, indent), whole.substr(indent)};
    if (fits(line)) return line;
    start += whole.size() + 1;
  }
  return std::nullopt;
}

std::optional<TextLine> indented_with(char blank, std::string_view text) {
  return find_line(text, [&](const TextLine& line) {
    return !line.says_nothing() && line.indentation.find(blank) != kNone;
  });
}

// Beside spaces, nobody knows how wide a tab was meant to be.
void replace_harmless_tabs(std::string& text) {
  if (text.find('\t') == kNone) return;
  const bool only_tabs = !indented_with(' ', text);
  find_line(text, [&](const TextLine& line) {
    if (only_tabs || line.says_nothing()) std::fill_n(&text[line.start], line.indentation.size(), ' ');
    return false;
  });
}

bool is_utf8(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }) ||
         utf::utf_to_utf<char>(text) == text;
}

// `before` is the text up to where the parser stopped, and `after` the rest.
std::string advice(const std::string& message, std::string_view before, std::string_view after) {
  if (message == parser::INVALID_HEX || message.starts_with(parser::INVALID_ESCAPE) ||
      message.starts_with(parser::INVALID_UNICODE))
    return "inside \"...\", a \\ starts an escape: write paths with /, and put other text in '...'";
  if (after.starts_with('?')) return "inside { } or [ ], put quotes around a value with a '?'";
  if (before.ends_with('$') && after.starts_with('{')) return "inside { } or [ ], put quotes around ${name}";
  if (message == parser::BLOCK_ENTRY && after.starts_with('-'))
    return "put quotes around a value that is a '-'";
  if (message.starts_with(parser::UNKNOWN_ANCHOR) || message == parser::UNKNOWN_TOKEN)
    return "put quotes around a value that starts with a sign such as * or @";
  if (message == parser::MAP_VALUE || message == parser::END_OF_MAP || message == parser::END_OF_SEQ)
    return "look here and in the line above for wrong indentation, a ':' with no space after it, or text "
           "with ': ' that needs quotes";
  return "";
}

}  // namespace

std::string tidy_yaml(const std::string& bytes, const std::string& file) {
  const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = with_plain_spaces(utf16 ? from_utf16(bytes) : bytes);
  // The parser marks the end of its input with a 4.
  if (text.find('\0') != kNone || text.find('\4') != kNone)
    throw SettingError({file}, fmt::format("not a text file (if it is YAML, {})", kSaveAsUtf8));
  replace_harmless_tabs(text);
  return text;
}

void check_scalar(const Setting& scalar, bool quoted) {
  const std::string& text = scalar.text;
  if (!is_utf8(text))
    throw SettingError(scalar.where, fmt::format("a letter here is not in UTF-8: {}", kSaveAsUtf8));
  if (!quoted) {
    for (const char* quote : {"“", "”", "„", "‘", "’", "‚"})
      if (text.starts_with(quote))
        throw SettingError(scalar.where,
                           fmt::format("{} is a typographic quote: type a plain \" at both ends", quote));
    return;
  }
  const bool after_drive =
      text.size() > 2 && text[1] == ':' && std::iscntrl(static_cast<unsigned char>(text[2])) != 0;
  if (after_drive || text.find_first_of(std::string_view("\0\a\b\f\v", 5)) != kNone)
    throw SettingError(scalar.where, advice(parser::INVALID_HEX, "", ""));
}

void check_lone_key(const Setting& key) {
  const std::string& text = key.text;
  if (text.find_first_not_of("0123456789") == kNone)
    throw SettingError(key.where,
                       fmt::format("inside {{ }}, a comma ends a value, so '{}' stands alone: write "
                                   "numbers with a decimal point, and lists in [ ]",
                                   text));
  if (text.find_first_of(":=") != kNone)
    throw SettingError(key.where,
                       fmt::format("'{}': write 'name: value', with a space after the colon", text));
  if (text.find(' ') != kNone)
    throw SettingError(key.where,
                       fmt::format("'{}' has no ':' (inside {{ }}, text with a comma needs quotes)", text));
}

SettingError explain(const YAML::Exception& error, const std::string& text, const std::string& file,
                     const Location& unfinished) {
  const auto invalid = [](Location where, const std::string& why) {
    return SettingError(std::move(where), "not valid YAML: " + why);
  };
  if (const auto line = find_line(text, [](const TextLine& any) { return any.content.starts_with("```"); }))
    return invalid({file, line->number, 1}, "remove the ``` lines");
  if (const auto line = indented_with('\t', text); line && line->number <= error.mark.line + 1)
    return invalid({file, line->number, 1}, "indent with spaces, not tabs");
  if (error.msg == parser::DOC_IN_SCALAR || error.msg == parser::EOF_IN_SCALAR) {
    const auto line = find_line(text, [](const TextLine& any) {
      return !any.says_nothing() && (std::ranges::count(any.content, '"') % 2 == 1 ||
                                     std::ranges::count(any.content, '\'') % 2 == 1);
    });
    return invalid({file, line ? line->number : 1, 1}, "a quote is not closed");
  }

  const std::size_t at = std::min<std::size_t>(std::max(error.mark.pos, 0), text.size());
  const std::string hint =
      advice(error.msg, std::string_view(text).substr(0, at), std::string_view(text).substr(at));
  const Location where{file, error.mark.line + 1, error.mark.column + 1};
  if (!hint.empty()) return invalid(where, fmt::format("{} ({})", error.msg, hint));
  if (error.msg == parser::END_OF_MAP_FLOW || error.msg == parser::END_OF_SEQ_FLOW)
    return invalid(unfinished,
                   fmt::format("this '{}' is not closed, or a comma is missing before line {}, column {}",
                               error.msg == parser::END_OF_MAP_FLOW ? '{' : '[', where.line, where.column));
  return invalid(where, error.msg);
}

}  // namespace oreflow::detail
