#include "batch/job.hpp"
#include "cli/cluster.hpp"
#include "cli/supervise.hpp"
#include "learning/model.hpp"

namespace oreflow::cli {
namespace {

ExitStatus batch_command(const Arguments& arguments, Console& console) {
  require_one_graph(arguments);
  Installation installation(console);
  const batch::Connect connect = connector(arguments, installation);
  std::vector<core::CheckedLine> lines = installation.check(arguments, true);
  const auto& model = lines[0].plan->model;
  batch::Job job(lines[0].graph, installation.environment, {connect, model ? model->id : ""});
  return supervise(job, console) == Ending::failed ? kFailed : kDone;
}

const Registered kBatch({.name = "batch",
                         .operands = "GRAPH",
                         .help = "run a graph over an archive, with its clips shared among workers",
                         .group = Group::machines,
                         .shared_options = "input output model set",
                         .options = with_cluster_options(),
                         .run = batch_command});

}  // namespace
}  // namespace oreflow::cli
