#include "cli/cluster.hpp"

#include "service/plant_file.hpp"

namespace oreflow::cli {

std::vector<Option> with_cluster_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"nats", "URL", "the workers' servers: tls://HOST[:4222] or nats://HOST[:4222], between commas"},
       {"nats-user", "NAME", "user name"},
       {"nats-password", "SECRET", "env:NAME or file:PATH"},
       {"nats-token", "SECRET", "in place of a user: env:NAME or file:PATH"},
       {"nats-credentials", "FILE", "in place of a user: a .creds file"},
       {"nats-ca", "FILE", "PEM certificates that vouch for the servers (default: the system's)"},
       {"nats-certificate", "FILE", "PEM certificate of this client"},
       {"nats-key", "FILE", "its PEM key, without a passphrase"}});
  return own;
}

batch::Connect connector(const Arguments& arguments, Installation& installation) {
  const Given& given = arguments.given;
  if (!given.has("nats")) throw UsageError("name the servers, as with --nats nats://127.0.0.1:4222");
  const QueueAccess access{given.text("nats"),
                           given.text("nats-user"),
                           given.text("nats-password"),
                           given.text("nats-token"),
                           given.text("nats-credentials"),
                           given.text("nats-ca"),
                           given.text("nats-certificate"),
                           given.text("nats-key")};
  return [access, &registry = installation.registry] {
    std::unique_ptr<WorkQueue> queue(
        static_cast<WorkQueue*>(static_cast<Service*>(registry.create(WorkQueue::kInterface, "queue.nats"))));
    if (!queue) throw std::runtime_error("the plugin for NATS is not installed");
    try {
      queue->connect(access);
    } catch (const std::invalid_argument& error) {
      throw UsageError(std::string("--nats: ") + error.what());
    }
    return queue;
  };
}

void require_one_graph(const Arguments& arguments) {
  if (arguments.names.size() != 1 || core::is_plant_file(arguments.names[0]))
    throw UsageError("name one graph");
}

}  // namespace oreflow::cli
