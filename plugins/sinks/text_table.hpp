#pragma once

#include <oreflow/host.hpp>

#include "text_format.hpp"

namespace oreflow::sinks {

// A live table adds each row to the file at once. Any other replaces the file when it is complete.
std::unique_ptr<RowWriter> open_text_table(const std::string& path, std::unique_ptr<TextFormat> format,
                                           bool live, Host& host);

}  // namespace oreflow::sinks
