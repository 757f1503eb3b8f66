#include <algorithm>
#include <oreflow/frame.hpp>

#include "imageio/jpeg.hpp"
#include "stream_source.hpp"

namespace oreflow::nats {
namespace {

using Names = Param<std::vector<std::string>>;

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

class RecordSource : public StreamSource {
 public:
  Names columns{this, "columns", std::vector<std::string>{}, "the sender's number columns to take"};
  Names text_columns{this, "text_columns", std::vector<std::string>{}, "its text columns to take"};
  Names vector_columns{this, "vector_columns", std::vector<std::string>{}, "its vector columns to take"};

  void prepare(Setup& setup) override {
    constexpr std::size_t kReadAhead = 1024;
    prepare_for(kRecords, kReadAhead, setup);
    add(columns, ColumnKind::number, setup);
    add(text_columns, ColumnKind::text, setup);
    add(vector_columns, ColumnKind::vector, setup);
    if (wanted_.empty()) columns.reject("name the columns to take, such as [d32_px, speed_px_s]");
  }

  Record operator()(const Capture<Received>& capture, Context& context) {
    note_arrival(capture.data, context);
    return capture.data.values;
  }

 private:
  void add(const Names& names, ColumnKind kind, Setup& setup) {
    for (const std::string& name : *names) {
      if (std::ranges::count(wanted_, name, &ColumnInfo::name) > 0)
        names.reject("'" + name + "' is named twice");
      setup.add_column(wanted_.emplace_back(ColumnInfo{name, "as it was sent", kind}));
    }
  }

  messages::RecordMessage take(std::string_view& rest, Received& received) override {
    messages::RecordMessage message = messages::read_record(take_line(rest));
    for (std::size_t i = wanted_.size(); i-- > 0;) {
      const ColumnInfo& column = wanted_[i];
      const auto sent = std::ranges::find(message.columns, column.name, &ColumnInfo::name);
      const Cell& cell = message.values[sent - message.columns.begin()];
      if (sent == message.columns.end())
        received.verdict.lower(Quality::uncertain, "the sender has no column " + column.name);
      else if (cell.empty() || sent->kind == column.kind)
        received.values.set(i, cell);
      else
        throw std::runtime_error("its " + column.name + " is no " + std::string(name_of(column.kind)));
    }
    return message;
  }

  Columns wanted_;
};

class FrameSource : public StreamSource {
 public:
  void prepare(Setup& setup) override {
    constexpr std::size_t kReadAhead = 8;
    prepare_for(kFrames, kReadAhead, setup);
  }

  Frame operator()(const Capture<Received>& capture, Context& context) {
    note_arrival(capture.data, context);
    const std::string& jpeg = capture.data.picture;
    return Frame(imageio::decode_jpeg({reinterpret_cast<const std::uint8_t*>(jpeg.data()), jpeg.size()}));
  }

 private:
  messages::RecordMessage take(std::string_view& rest, Received& received) override {
    const std::string_view head = take_line(rest);
    received.picture = std::exchange(rest, {});
    if (!received.picture.starts_with("\xFF\xD8")) throw std::runtime_error("it holds no JPEG picture");
    return messages::read_record(head);
  }
};

OREFLOW_NODE(RecordSource, "source.nats", "Records that a line on another machine sends with sink.nats");
OREFLOW_NODE(FrameSource, "source.nats_frames",
             "Frames that a line on another machine sends with sink.nats_frames");

}  // namespace
}  // namespace oreflow::nats
