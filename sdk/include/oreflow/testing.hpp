// Runs one node without a graph. Link the test with the plugin's NAME_objects and oreflow::testing.
#pragma once

#include <map>
#include <mutex>
#include <oreflow/trainable.hpp>

namespace oreflow::testing {

// Offers the services that are linked into the test. Its timer never ticks.
class TestHost : public Host {
 public:
  std::vector<std::string> messages;
  std::vector<std::string> claimed;
  std::map<std::string, std::string> raised;  // the active alarms' messages, by name
  std::string folder;                         // for `state_folder`; by default a temporary one

  ~TestHost() override;

  void log(LogLevel level, std::string_view message) override;
  void every(double /*period_s*/, std::function<void()> /*tick*/) override {}
  std::vector<std::string> service_names(std::string_view interface) override;
  bool is_claimed(const std::string& path) override;
  std::string line_name() override { return "test"; }
  std::string state_folder() override;
  void raise_alarm(std::string_view name, std::string_view message) override;
  void clear_alarm(std::string_view name) override;
  std::vector<Alarm> alarms() override;

 private:
  std::mutex mutex_;  // for nodes with threads of their own
  std::string temporary_folder_;

  std::shared_ptr<void> shared_resource(const std::string& key,
                                        const std::function<std::shared_ptr<void>()>& make) override;
  Service* create_service(std::string_view name, std::string_view interface) override;
};

// What a node made of one sample.
struct Result {
  std::vector<Value> outputs;
  Columns columns;
  std::size_t record_output = 0;
  Verdict verdict;

  bool skipped(std::size_t output = 0) const { return !outputs.at(output); }
  template <Payload T>
  const T& get(std::size_t output = 0) const {
    if (skipped(output)) throw std::logic_error("the output was skipped");
    return *static_cast<const T*>(outputs[output].get());
  }
  // A cell of the node's record.
  const Cell& operator[](std::string_view column) const;
};

//   Harness glare("features.glare", "{level: 200}");
//   EXPECT_EQ(glare(frame)["glare_share"].number(), 0.25);
// The node's exceptions reach the test.
class Harness {
 public:
  // Checks and starts the node. `setup` gives the input columns and traits.
  explicit Harness(std::string_view type, const std::string& params_yaml = "{}", Setup setup = {});
  // For a trainable node: one instance is fitted and saved, and this one loads what it saved.
  Harness(std::string_view type, const std::string& params_yaml, const Dataset& data);

  // One argument per input, in order. Afterwards `sample` has moved on to the next sequence number.
  template <class... Inputs>
  Result operator()(const Inputs&... inputs) {
    return call({static_cast<const void*>(&inputs)...}, nullptr);
  }
  // For a source: its next sample, whose stamp is then in `sample`. Empty at the end.
  std::optional<Result> read();
  void finish(bool succeeded = true) { node_->finish(succeeded); }
  const Setup& setup() const { return setup_; }

  TestHost host;
  // How the next call finds things. A change of `sample.clip` resets the node.
  Sample sample;
  Verdict verdict;
  bool after_error = false;

  FittedState fitted;

 private:
  void create_node(std::string_view type, const std::string& params_yaml);
  Result call(const std::vector<const void*>& arguments, const void* capture);

  const NodeType* type_ = nullptr;
  std::unique_ptr<Node> node_;
  Setup setup_;
  std::optional<std::uint64_t> clip_;
};

}  // namespace oreflow::testing
