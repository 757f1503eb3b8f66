// What comes from other machines, and what a line keeps on its disk.
#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "history/tally.hpp"
#include "messages/reading.hpp"
#include "messages/record_message.hpp"
#include "messages/utc_time.hpp"
#include "side_journal.hpp"
#include "spool/spool.hpp"
#include "web/policy.hpp"

namespace oreflow::fuzz {
namespace {

std::string written(const messages::RecordMessage& message) {
  messages::RecordWriter writer(message.line);
  for (std::size_t i = 0; i < message.columns.size(); ++i) writer.add_column(message.columns[i].name, i);
  return writer(message.sample, message.verdict, message.values);
}

// A frame's message is one of these and a JPEG picture.
OREFLOW_FUZZ_TARGET(record_message) {
  messages::RecordMessage message;
  if (!accepts([&] { message = messages::read_record(input); })) return false;
  const std::string text = written(messages::read_record(written(message)));
  require(text.find('\n') == std::string::npos, "a message is one line");
  require(written(messages::read_record(text)) == text, "a message that is passed on stays the same");
  if (const auto time_s = message.sample.time_s; time_s && message.sample.wall_clock) {
    const std::optional<double> again = messages::unix_time_of(messages::utc_text(*time_s));
    require(again && std::abs(*again - *time_s) < 1e-3, "a clock time can be written as a date");
  }
  return true;
}

// The value's field on the first line, and then a payload from MQTT or NATS.
OREFLOW_FUZZ_TARGET(reading) {
  const messages::Fields fields{.value = std::string(take_until(input, "\n"))};
  messages::Reading reading;
  if (!accepts([&] { reading = messages::read_reading(input, fields); })) return false;
  require(std::isfinite(reading.value.value_or(0)) && std::isfinite(reading.time_s.value_or(0)),
          "a value and its time are finite");
  require((reading.verdict.quality == Quality::good) == reading.verdict.reason.empty(),
          "a doubt has a reason");
  return true;
}

std::vector<SideValue> read_journal(const std::string& path, const Columns& columns) {
  std::vector<SideValue> values;
  JournalReader reader(path, columns);
  while (auto value = reader.next()) values.push_back(std::move(*value));
  return values;
}

OREFLOW_FUZZ_TARGET(side_journal) {
  const Columns columns{{"ph"}};
  std::vector<SideValue> values;
  if (!accepts([&] { values = read_journal(write_scratch("journal", input), columns); })) return false;
  const std::string copy = write_scratch("journal", "");
  {
    JournalWriter writer(copy, columns, true);
    for (const SideValue& value : values) writer.write(value);
  }
  const auto same = [](const SideValue& a, const SideValue& b) {
    return a.from_s == b.from_s && a.time_s == b.time_s && a.verdict.quality == b.verdict.quality;
  };
  require(std::ranges::equal(values, read_journal(copy, columns), same), "a replay has the run's times");
  return true;
}

// A queue's SQLite file.
OREFLOW_FUZZ_TARGET(spool_file) {
  constexpr std::uint64_t kRoomBytes = 2048;
  for (const char* name : {"spool-wal", "spool-journal"}) std::filesystem::remove(scratch_folder() / name);
  bool sound = false;
  accepts([&] {
    spool::Spool queue(write_scratch("spool", input), kRoomBytes);
    require(queue.last_id() < INT64_MAX, "there is a next id");
    const std::vector<spool::Message> messages = queue.read(0, 2);
    if (!messages.empty()) queue.acknowledge(messages[0].id);
    queue.push(std::vector<spool::Message>{{queue.last_id() + 1, "topic", std::string(kRoomBytes, 'x')}});
    sound = !queue.was_damaged();
  });
  return sound;
}

// A roll-up of two columns, "||" and the cells of a row.
OREFLOW_FUZZ_TARGET(history_row) {
  const history::Selection wanted{.ids = {1, 2}, .is_angle = {false, true}, .place_of_id = {-1, 0, 1}};
  history::Tally tally(wanted);
  const bool unpacked = accepts([&] {
    tally.merge({take_until(input, "||")});
    history::Unpacker row{input};
    for (std::size_t column = 0; !row.bytes.empty(); column = 1 - column)
      tally.columns[column].add(row.cell(), wanted.is_angle[column]);
  });
  if (!unpacked) return false;
  history::Tally again(wanted);
  again.merge({tally.packed_tallies()});
  again.merge_columns({tally.packed_columns(true)});
  require(again.summary({}).samples == tally.summary({}).samples &&
              again.columns[0].count == tally.columns[0].count,
          "a roll-up is read back with its counts");
  return true;
}

// A request's target, and on each further line a header. Beast reads HTTP itself.
OREFLOW_FUZZ_TARGET(web_request) {
  web::Request request{.method = "GET", .own_address = "127.0.0.1"};
  const std::string_view target = take_until(input, "\n");
  while (!input.empty()) {
    std::string_view header = take_until(input, "\n");
    const std::string name(take_until(header, ": "));
    request.headers[name] = header;
  }
  const bool heard = accepts([&] {
    request.read_target(target);
    require(std::isfinite(request.number("from_s").value_or(0)), "a number is finite");
    request.list("columns");
    web::Policy().check(request);
  });
  if (!heard) return false;
  const std::string host = web::host_of(request.header("host"));
  require(host == "localhost" || host == "127.0.0.1" || host == "::1", "only this machine's names are heard");
  require(std::ranges::count(request.path, "") == 0, "no segment of a path is empty");
  return true;
}

}  // namespace
}  // namespace oreflow::fuzz
