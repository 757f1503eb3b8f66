#pragma once

#include <oreflow/node.hpp>
#include <stop_token>

namespace oreflow {

// Values that arrive at their own pace (PLC tags, assays, another line's columns), joined to each
// sample by time: the latest that is no older than max_age_s. A derived node only publishes them.
class SideInput : public Node {
 public:
  static constexpr std::size_t kMaxWaitingLive = 65'536;  // values that no sample has reached yet

  Param<double> max_age_s{
      this, "max_age_s", kRequired, {0, 1e9}, "seconds for which a value stays current", Scope::site};
  Param<std::string> record{this, "record", "", "file that keeps the values that were used", Scope::site};
  Param<std::string> replay{this, "replay", "", "recorded file to take the values from instead", Scope::site};

  SideInput();
  ~SideInput() override;

  void prepare(Setup& setup) final;
  void start() final;
  void finish(bool succeeded) final;
  Record operator()(Context& context);

  // For the host, on the source's thread: holds a recording back until the values up to its time are in.
  void await(const Stamp& stamp, const std::stop_token& stop);

 protected:
  // As Node::prepare.
  virtual void declare(Setup& setup) = 0;
  // Not called in a replay.
  virtual void connect() {}
  virtual void disconnect() {}

  // Thread-safe.
  void publish(double time_s, Record values, Verdict verdict = {});
  // Promises that nothing older is to come; infinity at the end. Once it has been called, recordings
  // wait for it, which makes their results repeatable.
  void complete_before(double time_s);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oreflow
