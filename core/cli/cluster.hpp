// What the commands that use workers have in common.
#pragma once

#include "batch/servers.hpp"
#include "cli/commands.hpp"

namespace oreflow::cli {

// --nats and its logins, after the command's own.
std::vector<Option> with_cluster_options(std::vector<Option> own = {});
// Throws UsageError, at once or when it connects.
batch::Connect connector(const Arguments& arguments, Installation& installation);
// Throws UsageError for none, several or a plant file.
void require_one_graph(const Arguments& arguments);

}  // namespace oreflow::cli
