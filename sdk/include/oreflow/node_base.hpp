#pragma once

#include <oreflow/host.hpp>
#include <oreflow/param.hpp>
#include <oreflow/port.hpp>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>
#include <oreflow/setup.hpp>
#include <span>

namespace oreflow {

// A column of the node's record. With a trait, only graphs that have the trait get the column;
// elsewhere setting it does nothing.
class Column {
 public:
  Column(Node* node, std::string name, std::string help, ColumnKind kind = ColumnKind::number,
         std::string_view trait = {});
  Column(Node* node, std::string name, std::string help, std::string_view trait)
      : Column(node, std::move(name), std::move(help), ColumnKind::number, trait) {}
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;

  operator std::size_t() const { return position_; }
  const ColumnInfo& info() const { return info_; }
  std::string_view trait() const { return trait_; }

 private:
  friend class Node;
  ColumnInfo info_;
  std::string_view trait_;
  std::size_t position_ = Record::kAbsent;
};

struct OutputInfo {
  std::string name;
  std::string help;
  PortType type;
};

// Base of every node. The work is done by one operator(), whose signature declares the ports:
//   arguments  `const T&` for any payload T, `const Layers&`, `Feedback<T>`, `Context&`
//   result     T, std::optional<T> (empty is a skip), or void for a sink
// A const operator() runs on many samples at once; any other sees them one by one, in order.
class Node {
 public:
  // Hide these in a node to change them.
  static constexpr int kVersion = 1;  // of the algorithm: raise it when the node's results change
  // Run also where inputs failed, or other inputs than the first were skipped: their cells are
  // empty and their layers missing. An input of any other type must still be there.
  static constexpr bool kSeesFailures = false;
  static constexpr bool kBlocks = false;  // waits on a network or device, so gets its own thread

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  // While the graph is checked, once the parameters are read. It must change nothing outside.
  virtual void prepare(Setup& /*setup*/) {}
  // After every node is prepared, with the columns of a Feedback<Record> input that is wired.
  virtual void prepare_feedback(const Columns& /*columns*/) {}
  // Before the first sample. An exception stops the run before it starts.
  virtual void start() {}
  // Before the first sample of every clip, on nodes that keep state.
  virtual void reset() {}
  // After the last sample, on every node that started. `succeeded` is false if the line failed,
  // never began or had no readable sample: what was there before the run must then stay.
  virtual void finish(bool /*succeeded*/) {}

  // Valid from `prepare` on.
  Host& host() const { return *host_; }

  // For the host.
  const std::vector<ParamBase*>& declared_params() const { return params_; }
  const std::vector<Column*>& declared_columns() const { return columns_; }
  const std::vector<OutputInfo>& declared_outputs() const { return outputs_; }
  void attach(Host& host, Setup& setup);

 private:
  friend class ParamBase;
  friend class Column;
  template <Payload T>
  friend class Output;

  Host* host_ = nullptr;
  std::vector<ParamBase*> params_;
  std::vector<Column*> columns_;
  std::vector<OutputInfo> outputs_;
};

// An output beside the one that operator() returns. Graphs name it `node.output`.
template <Payload T>
class Output {
 public:
  Output(Node* node, std::string name, std::string help) : position_(node->outputs_.size() + 1) {
    node->outputs_.push_back({std::move(name), std::move(help), port_type<T>()});
  }
  std::size_t position() const { return position_; }

 private:
  std::size_t position_;
};

// One call of a node.
struct Context {
  const Sample& sample;
  Verdict& verdict;          // the worst of the inputs; the outputs inherit it
  bool after_error = false;  // since its last call, this stateful node missed a sample that failed

  void flag(Quality quality, std::string_view reason) { verdict.lower(quality, reason); }

  // Whether any edge or tap reads the output.
  template <class T>
  bool wants(const Output<T>& output) const {
    return ((wanted >> output.position()) & 1U) != 0;
  }
  // An output that is given nothing gives a skip.
  template <class T>
  void emit(const Output<T>& output, std::type_identity_t<T> payload) {
    outputs[output.position()] = std::make_shared<const T>(std::move(payload));
  }

  // For the host.
  const void* const* arguments = nullptr;  // one per input
  const void* capture = nullptr;           // what a source read
  std::span<Value> outputs;
  std::uint64_t wanted = UINT64_MAX;
};

}  // namespace oreflow
