// Strings here are HTML, unless they are called `text`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cv {
class Mat;
}

namespace oreflow::core::report {

std::string escaped(std::string_view text);
// Cut to so many letters.
std::string shortened(std::string_view text, std::size_t letters);

// Four significant digits; a dash for what is unknown.
std::string figure(double number);
std::string percent(double share);
// "1 row", "2,500 rows"
std::string counted(std::size_t count, std::string_view noun);
// On this machine's clock, in a format of strftime.
std::string clock_time(double unix_time_s, const char* format);

// The first `word_columns` are set left, and the others, which hold numbers, right.
std::string table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& rows,
                  std::size_t word_columns = 1);
std::string list(const std::vector<std::string>& items);
// A heading with a line on how to read what follows. Nothing where the body is empty.
std::string section(std::string_view title, std::string_view guide, const std::string& body);

// Nothing for a picture that is not 8-bit BGR.
std::string image(const cv::Mat& picture, std::string_view text);

}  // namespace oreflow::core::report
