#pragma once

#include <string>
#include <string_view>

namespace oreflow {

// The secret that "env:NAME" or "file:PATH" stands for; empty for an empty reference. Anything else throws,
// without repeating it, since graphs are copied, shown and kept under version control.
std::string read_secret(const std::string& reference);

// Some cameras take their password as ?pwd=..., or as /user=...&password=... Such values become "***".
std::string without_secret_values(std::string_view address);

// The text with those, and the password of each "scheme://user:password@host" in it, replaced by "***".
std::string without_passwords(std::string_view text);

}  // namespace oreflow
