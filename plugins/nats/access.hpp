#pragma once

#include <oreflow/node_base.hpp>
#include <oreflow/work_queue.hpp>

namespace oreflow::nats {

// Throws std::invalid_argument, without repeating a secret.
void check(const QueueAccess& access);
std::vector<std::string> servers_of(const QueueAccess& access);

// The parameters that every node has.
class AccessParams {
 public:
  explicit AccessParams(Node* node) : node_(node) {}

  // From `prepare`: rejects what is wrong in the graph.
  QueueAccess read() const;
  // The line's name as one level of a subject.
  std::string subject_level() const;
  // Says that no other node of the run may write to that subject.
  void claim(const std::string& subject, Setup& setup) const { setup.claim(*url_ + " " + subject, url_); }

 private:
  Node* node_;
  Param<std::string> url_{
      node_, "url", kRequired,
      "tls://HOST[:4222], or nats://HOST[:4222] without encryption; several between commas", Scope::site};
  Param<std::string> line_{node_, "line", "", "the name that the machines agree on; by default this line's",
                           Scope::site};
  Param<std::string> user_{node_, "user", "", "user name", Scope::site};
  Param<std::string> password_{node_, "password", "", "env:NAME or file:PATH", Scope::site};
  Param<std::string> token_{node_, "token", "", "in place of a user: env:NAME or file:PATH", Scope::site};
  Param<std::string> credentials_file_{node_, "credentials_file", "", "in place of a user: a .creds file",
                                       Scope::site};
  Param<std::string> ca_file_{node_, "ca_file", "",
                              "PEM certificates that vouch for the servers; by default the system's",
                              Scope::site};
  Param<std::string> certificate_file_{node_, "certificate_file", "", "PEM certificate of this client",
                                       Scope::site};
  Param<std::string> key_file_{node_, "key_file", "", "its PEM key, without a passphrase", Scope::site};
};

}  // namespace oreflow::nats
