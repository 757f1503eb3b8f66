// What editors, web pages and habit do to YAML. A slip with one meaning is mended, and any other is named.
#pragma once

#include <yaml-cpp/exceptions.h>

#include <oreflow/setting.hpp>

namespace oreflow::detail {

// UTF-8 with LF and plain spaces, each line where it was. Throws SettingError for what is not text.
std::string tidy_yaml(const std::string& bytes, const std::string& file);

// These throw SettingError for what the parser takes, but nobody means.
void check_scalar(const Setting& scalar, bool quoted);
// For a key that no ':' follows, which YAML allows inside { }.
void check_lone_key(const Setting& key);

// The parser's error in a user's words. `unfinished` is the innermost map or list that has begun.
SettingError explain(const YAML::Exception& error, const std::string& text, const std::string& file,
                     const Location& unfinished);

}  // namespace oreflow::detail
