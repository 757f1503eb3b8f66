#pragma once

#include <oreflow/node_base.hpp>

namespace oreflow::mqtt {

// All that it takes to connect.
struct Broker {
  std::string url;
  std::string host;
  int port = 0;
  bool tls = false;
  bool check_host = true;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
  std::string user;
  std::string password;
  std::string client_id;
  double timeout_s = 0;
};

// The parameters that both nodes have.
class BrokerParams {
 public:
  explicit BrokerParams(Node* node) : node_(node) {}

  // From `prepare`: rejects what is wrong in the graph.
  void check() const { without_secrets(); }
  // From `start`: also reads the password, and makes sure of the files.
  Broker resolve(const std::string& node_name) const;

 private:
  Broker without_secrets() const;

  Node* node_;
  Param<std::string> url_{node_, "broker", kRequired,
                          "mqtts://HOST[:8883], or mqtt://HOST[:1883] without encryption", Scope::site};
  Param<std::string> ca_file_{node_, "ca_file", "",
                              "PEM certificates that vouch for the broker; by default the system's",
                              Scope::site};
  Param<std::string> certificate_file_{node_, "certificate_file", "", "PEM certificate of this client",
                                       Scope::site};
  Param<std::string> key_file_{node_, "key_file", "", "its PEM key, without a passphrase", Scope::site};
  Param<bool> check_host_{node_, "check_host", true, "require the broker's certificate to name HOST",
                          Scope::site};
  Param<std::string> user_{node_, "user", "", "user name", Scope::site};
  Param<std::string> password_{node_, "password", "", "env:NAME or file:PATH", Scope::site};
  Param<std::string> client_id_{node_, "client_id", "", "by default one that is this node's alone",
                                Scope::site};
  Param<double> timeout_s_{
      node_,      "timeout_s", 10, {1, 3600}, "seconds of silence after which either side gives the other up",
      Scope::site};
};

}  // namespace oreflow::mqtt
