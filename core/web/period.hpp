#pragma once

#include "history/history.hpp"
#include "web/route.hpp"

namespace oreflow::web {

// From the query's `from`, `to` and `last`, spelt as for `oreflow export`, or its `from_s`, `to_s` and
// `last_s`. It ends now by default. Since a misspelt key would give some other period without a word, any
// that is neither one of these nor of `other_keys` is refused.
history::Period period_of(const Call& call, double default_length_s,
                          std::vector<std::string> other_keys = {});

}  // namespace oreflow::web
