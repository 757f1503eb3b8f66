#pragma once

#include <condition_variable>
#include <mutex>
#include <oreflow/side_input.hpp>
#include <thread>

#include "messages/reading.hpp"

namespace oreflow::messages {

// A side input of tags that arrive one by one over a network. Each has its own age: one that falls silent
// leaves its column empty and the sample uncertain, and the others keep their values.
class TagInput : public SideInput {
 public:
  static constexpr std::size_t kMaxTags = 1000;
  static constexpr double kMaxClockLeadS = 5;

  Param<bool> source_times{this, "source_times", false,
                           "add NAME_time_s for each tag: the Unix time that its source gave it"};

 protected:
  // From `declare`: one column for each key of the map.
  void declare_tags(Setup& setup, const Param<Setting>& tags);
  // As Node::start.
  virtual void before_listening() = 0;
  // Runs on a thread of its own, and returns soon after a stop request.
  virtual void listen(const std::stop_token& stop) = 0;
  // A derived node calls it in its destructor, since `listen` uses its members.
  void disconnect() final;

  // The reading counts from now, and its age from `fresh_at_s`. Throws if that lies in the future.
  // One older than the tag's present one is ignored, unless it was `polled`, and so is the latest word.
  void update(std::size_t tag, const Reading& reading, double fresh_at_s, bool polled = false);
  // Counts a message that could not be used, and raises the alarm "messages" for a while.
  void skip(const std::string& why);

 private:
  struct Tag {
    std::string name;
    std::size_t column;
    std::size_t time_column;
    Reading reading;
    std::optional<double> fresh_at_s;  // empty before the first reading, and once that is too old
  };

  void connect() final;
  void expire(const std::stop_token& stop);
  void publish_tags(double time_s);

  std::string node_name_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Tag> tags_;
  bool updated_ = false;
  std::uint64_t skipped_ = 0;
  std::optional<double> alarm_until_s_;
  std::jthread expirer_;
  std::jthread listener_;
};

}  // namespace oreflow::messages
