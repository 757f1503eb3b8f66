#include "learning/table_rows.hpp"

#include <fmt/core.h>

#include <oreflow/errors.hpp>
#include <oreflow/huge_pages.hpp>
#include <oreflow/source.hpp>

#include "learning/parallel.hpp"

namespace oreflow::core {
namespace {

constexpr std::size_t kBatch = 512;
constexpr std::size_t kBatchesAtOnce = 16;
constexpr std::uint64_t kMostReserved = 10'000'000;  // a source's total is only an estimate

// Gives how many it read, which are fewer only at the end. Each capture is freed as the next takes its place,
// so its memory is used again at once and the records lie together.
std::size_t read_more(SourceBase& source, std::vector<Sample>& samples, std::vector<Value>& captures) {
  for (std::size_t count = 0; count < captures.size(); ++count) {
    Sample sample;
    captures[count] = nullptr;
    captures[count] = source.read_capture({}, sample);
    if (!captures[count]) return count;
    sample.sequence = samples.size();
    sample.clip = samples.empty() ? 0 : samples.back().clip + (sample.starts_clip ? 1 : 0);
    samples.push_back(std::move(sample));
  }
  return captures.size();
}

Reading reading_of(const GraphNode& source, const Sample& sample, const Value& capture) {
  Reading reading;
  Value output;
  Context context{
      .sample = sample, .verdict = reading.verdict, .capture = capture.get(), .outputs = {&output, 1}};
  try {
    source.type->call(*source.node, context);
  } catch (const Fatal&) {
    throw;
  } catch (...) {
    reading.verdict.lower(Quality::bad, source.name + ": " + current_error());
  }
  reading.record = std::static_pointer_cast<const Record>(std::move(output));
  return reading;
}

}  // namespace

bool is_bare_table(const Graph& graph) {
  const GraphNode& source = graph.nodes[0];
  return graph.nodes.size() == 1 && !source.type->stateful && source.outputs.size() == 1 &&
         source.outputs[0].type.name == Record::kPortType;
}

Measured read_rows(Graph& graph, const std::string& address) try {
  const GraphNode& node = graph.nodes[0];
  auto& source = static_cast<SourceBase&>(*node.node);
  Measured measured;
  Track& track = measured.tracks[address] = {node.setup.output_columns};
  source.start();
  const std::uint64_t expected = std::min(source.info().total.value_or(0), kMostReserved);
  reserve_long(measured.samples, expected);
  reserve_long(track.readings, expected);
  std::vector<Value> captures(kBatch * kBatchesAtOnce);
  for (std::size_t count = captures.size(); count == captures.size();) {
    const std::size_t first = measured.samples.size();
    count = read_more(source, measured.samples, captures);
    track.readings.resize(measured.samples.size());
    for_each_position((count + kBatch - 1) / kBatch, [&](std::size_t batch) {
      for (std::size_t i = batch * kBatch; i < std::min(count, (batch + 1) * kBatch); ++i)
        track.readings[first + i] = reading_of(node, measured.samples[first + i], captures[i]);
    });
  }
  node.host->stop_timers();
  source.finish(!measured.samples.empty());
  if (measured.samples.empty()) throw std::runtime_error("no readable sample");
  return measured;
} catch (...) {
  graph.nodes[0].host->stop_timers();
  throw std::runtime_error(fmt::format("{}/{}: {}", graph.name, graph.nodes[0].name, current_error()));
}

}  // namespace oreflow::core
