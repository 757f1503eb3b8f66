#include <algorithm>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "access.hpp"
#include "imageio/jpeg.hpp"
#include "messages/record_message.hpp"
#include "sender.hpp"

namespace oreflow::nats {
namespace {

class Sink : public Node {
 public:
  AccessParams access{this};
  Param<double> buffer_mb{this,
                          "buffer_mb",
                          1000,
                          {0.1, 1e6},
                          "disk for messages that the servers have not taken; beyond it the oldest go",
                          Scope::site};
  Param<int> stream_mb{this,
                       "stream_mb",
                       kStreamMb,
                       {kStreamMb, 1e8},
                       "disk on each server for the messages of all lines; the largest value holds",
                       Scope::site};

  void start() override { sender_.emplace(host(), options_); }
  void finish(bool /*succeeded*/) override { sender_.reset(); }

 protected:
  void prepare_for(const StreamSpec& stream, bool joins, Setup& setup) {
    options_ = {access.read(),          stream,
                access.subject_level(), static_cast<std::uint64_t>(*buffer_mb * 1e6),
                setup.has_trait(kLive), joins};
    options_.stream.max_bytes = *stream_mb * 1'000'000LL;
    access.claim(stream.subject(options_.below), setup);
    writer_.emplace(host().line_name());
  }

  std::string text_of(const Record& record, const Context& context) const {
    return (*writer_)(context.sample, context.verdict, record);
  }

  std::optional<messages::RecordWriter> writer_;
  std::optional<Sender> sender_;

 private:
  Sender::Options options_;
};

struct RecordSink : Sink {
  static constexpr bool kSeesFailures = true;

  Param<std::vector<std::string>> columns{this, "columns", std::vector<std::string>{},
                                          "those to send; by default all", Scope::site};

  void prepare(Setup& setup) override {
    prepare_for(kRecords, true, setup);
    for (const std::string& name : columns->empty() ? names_of(setup.input_columns) : *columns) {
      if (std::ranges::count(*columns, name) > 1) columns.reject("'" + name + "' is named twice");
      writer_->add_column(name, setup.input_column(name, columns));
    }
  }

  void operator()(const Record& record, Context& context) { sender_->send(text_of(record, context)); }
};

// A record without values, a line break, and the picture.
struct FrameSink : Sink {
  Param<int> quality{this, "quality", 90, {1, 100}, "of the JPEG pictures", Scope::site};

  void prepare(Setup& setup) override { prepare_for(kFrames, false, setup); }

  void operator()(const Frame& frame, Context& context) {
    sender_->send(text_of({}, context) + "\n" + imageio::encode_jpeg(frame.bgr(), *quality));
  }
};

OREFLOW_NODE(RecordSink, "sink.nats", "Sends records to other machines, and buffers them through an outage");
OREFLOW_NODE(FrameSink, "sink.nats_frames",
             "Sends frames as JPEG to other machines, and buffers them through an outage");

}  // namespace
}  // namespace oreflow::nats
