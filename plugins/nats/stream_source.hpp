#pragma once

#include <condition_variable>
#include <mutex>
#include <oreflow/source.hpp>

#include "access.hpp"
#include "bookmark.hpp"
#include "imageio/gap_finder.hpp"
#include "messages/record_message.hpp"
#include "puller.hpp"

namespace oreflow::nats {

struct Received {
  Verdict verdict;
  Record values;
  std::string picture;
  Bookmark place;
};

// Gives what one line has sent, in order and each once. It is live, yet drops nothing: what the line cannot
// take yet waits on the servers, and comes out late.
class StreamSource : public Source<Received> {
 public:
  AccessParams access{this};
  Param<double> late_after_s{
      this,       "late_after_s", 2, {0.1, 3600}, "a sample that arrives so long after its capture is late",
      Scope::site};

  void start() override;
  SourceInfo info() const override { return {.read_ahead = read_ahead_ + 1}; }
  std::optional<Capture<Received>> read(const std::stop_token& stop) override;
  void finish(bool succeeded) override;

 protected:
  void prepare_for(const StreamSpec& stream, std::size_t read_ahead, Setup& setup);
  // Takes one sample off the front of the message. Throws where it is malformed.
  virtual messages::RecordMessage take(std::string_view& rest, Received& received) = 0;
  // From operator(), which must see the samples in order.
  void note_arrival(const Received& received, Context& context);

 private:
  void receive(const std::stop_token& stop);
  std::optional<Capture<Received>> next_in_message();
  Stamp stamp_of(const Sample& sent, bool new_run);
  void attend();

  QueueAccess access_;
  StreamSpec stream_{};
  std::string below_;
  std::size_t read_ahead_ = 0;
  std::string bookmark_path_;

  // Of the source's thread.
  std::optional<Connection> connection_;
  std::optional<Follower> follower_;
  std::optional<Delivery> delivery_;
  std::string sender_;
  std::string_view rest_;
  std::uint64_t passed_ = 0;  // records of the delivery
  Bookmark read_;
  std::uint64_t clip_ = 0;
  imageio::GapFinder gaps_;
  std::optional<double> failing_since_s_;

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::size_t waiting_ = 0;
  Bookmark done_;
  Bookmark saved_;
  double heard_s_ = 0;
  double interval_s_ = 0;
  std::uint64_t skipped_ = 0;
  double skipped_s_ = 0;
};

}  // namespace oreflow::nats
