#include "report/html.hpp"

#include <fmt/format.h>
#include <turbojpeg.h>

#include <array>
#include <cmath>
#include <ctime>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "base64.hpp"

namespace oreflow::core::report {
namespace {

constexpr const char* kUnknown = "–";
constexpr int kJpegQuality = 82;

std::string table_row(const std::vector<std::string>& cells, std::string_view tag, std::size_t word_columns) {
  std::string row = "<tr>";
  for (std::size_t column = 0; column < cells.size(); ++column)
    row += fmt::format("<{0}{1}>{2}</{0}>", tag, column < word_columns ? "" : " class=\"n\"", cells[column]);
  return row + "</tr>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const unsigned char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos)
      html += fmt::format("&#{};", letter);
    else
      html += letter < ' ' ? ' ' : static_cast<char>(letter);
  }
  return html;
}

std::string shortened(std::string_view text, std::size_t letters) {
  for (std::size_t end = 0; end < text.size(); ++end)
    if (const bool starts_letter = (text[end] & 0xC0) != 0x80; starts_letter && letters-- == 0)
      return escaped(text.substr(0, end)) + "…";
  return escaped(text);
}

std::string figure(double number) {
  if (!std::isfinite(number)) return kUnknown;
  const bool is_long = std::abs(number) >= 1e3 && std::abs(number) < 1e9;
  return is_long ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

std::string percent(double share) {
  return std::isfinite(share) ? fmt::format("{:.1f}%", 100 * share) : kUnknown;
}

std::string counted(std::size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3;) digits.insert(end -= 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string clock_time(double unix_time_s, const char* format) {
  const std::time_t time = std::llround(unix_time_s);
  std::tm parts{};
  std::array<char, 64> text{};
  if (localtime_r(&time, &parts) == nullptr) return kUnknown;
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& rows,
                  std::size_t word_columns) {
  if (rows.empty()) return "";
  std::string html = "<div class=\"wide\"><table>" + table_row(heads, "th", word_columns);
  for (const auto& row : rows) html += table_row(row, "td", word_columns);
  return html + "</table></div>\n";
}

std::string list(const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("<ul><li>{}</li></ul>\n", fmt::join(items, "</li><li>"));
}

std::string section(std::string_view title, std::string_view guide, const std::string& body) {
  if (body.empty()) return "";
  return fmt::format("<section><h3>{}</h3><p class=\"guide\">{}</p>\n{}</section>\n", title, guide, body);
}

std::string image(const cv::Mat& picture, std::string_view text) {
  if (picture.empty() || picture.type() != CV_8UC3) return "";
  const std::unique_ptr<void, int (*)(void*)> encoder(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(picture.cols, picture.rows, TJSAMP_420);
  std::vector<unsigned char> jpeg(size);
  unsigned char* start = jpeg.data();
  if (tjCompress2(encoder.get(), picture.data, picture.cols, static_cast<int>(picture.step), picture.rows,
                  TJPF_BGR, &start, &size, TJSAMP_420, kJpegQuality, TJFLAG_NOREALLOC) != 0)
    return "";
  jpeg.resize(size);
  return fmt::format(R"(<img alt="{}" src="data:image/jpeg;base64,{}"/>)", escaped(text),
                     base64({reinterpret_cast<const char*>(jpeg.data()), jpeg.size()}));
}

}  // namespace oreflow::core::report
