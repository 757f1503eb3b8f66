#include "batch/rows.hpp"

#include <algorithm>

#include "history/packing.hpp"

namespace oreflow::batch {
namespace {

using history::checked;
using history::Form;
using history::Packer;
using history::Unpacker;

void pack(const Cell& cell, Packer& out) {
  if (const auto number = cell.number()) {
    out.raw(Form::full);
    out.raw(*number);
  } else if (cell.text() != nullptr) {
    out.raw(Form::text);
    out.text(*cell.text());
  } else if (cell.vector() != nullptr) {
    out.raw(Form::vector);
    out.count(cell.vector()->size());
    for (const double element : *cell.vector()) out.raw(element);
  } else {
    out.raw(Form::nothing);
  }
}

Cell unpack_cell(Unpacker& in) {
  const auto form = in.raw<Form>();
  if (form == Form::full) return in.raw<double>();
  if (form == Form::text) return std::string(in.text());
  if (form != Form::vector) return {};
  std::vector<double> numbers(std::min<std::uint64_t>(in.count(), in.bytes.size()));
  for (double& number : numbers) number = in.raw<double>();
  return numbers;
}

bool unpack_flag(Unpacker& in) { return in.raw<std::uint8_t>() != 0; }

}  // namespace

RowFormat::RowFormat(const core::Graph& graph, const Names& outputs) : graph_(graph) {
  const std::vector<bool> theirs = for_workers(graph);
  for (std::size_t i = 0; i < theirs.size(); ++i)
    if (theirs[i]) nodes_.push_back(i);
  std::ranges::sort(nodes_, {}, [&](std::size_t node) { return graph.nodes[node].name; });
  for (const std::string& address : outputs) {
    const core::Port port = ports_.emplace_back(graph.find_port(Setting::scalar(address)));
    if (!theirs[port.node] || graph.output(port).type.name != Record::kPortType)
      throw std::runtime_error(address + " is no record that workers make");
  }
}

void RowFormat::write(const core::Slot& slot, std::string& bytes) const {
  Packer out;
  const Sample& sample = slot.sample;
  pack(sample.time_s, out);
  out.raw(sample.wall_clock);
  out.text(sample.source);
  out.text(sample.file_stem);
  out.raw(sample.origin);
  out.raw(sample.starts_clip);
  for (const std::size_t node : nodes_) {
    const core::Step& step = slot.steps[node];
    out.raw(step.called);
    out.raw(step.failed);
    out.count(step.worked.count());
    out.raw(step.verdict.quality);
    out.text(step.verdict.reason);
  }
  for (const core::Port port : ports_) {
    const auto* record = static_cast<const Record*>(slot.steps[port.node].outputs[port.output].get());
    out.raw(record != nullptr);
    for (std::size_t i = 0; record != nullptr && i < graph_.nodes[port.node].setup.output_columns.size(); ++i)
      pack((*record)[i], out);
  }
  Packer length;
  length.raw<std::uint64_t>(out.bytes.size());
  bytes.append(length.bytes).append(out.bytes);
}

bool RowFormat::read(std::string_view& bytes, core::Slot& slot) const try {
  Unpacker all{bytes};
  if (bytes.size() < sizeof(std::uint64_t)) return false;
  const auto length = all.raw<std::uint64_t>();
  if (all.bytes.size() < length) return false;
  Unpacker in{all.take(length)};

  Sample& sample = slot.sample;
  sample.time_s = unpack_cell(in).number();
  sample.wall_clock = unpack_flag(in);
  sample.source = in.text();
  sample.file_stem = in.text();
  sample.origin = checked(in.raw<std::uint8_t>(), Origin::simulated);
  sample.starts_clip = unpack_flag(in);
  for (const std::size_t node : nodes_) {
    core::Step& step = slot.steps[node];
    step.called = unpack_flag(in);
    step.failed = unpack_flag(in);
    step.worked = core::Clock::duration(in.count());
    step.verdict.quality = checked(in.raw<std::uint8_t>(), Quality::bad);
    step.verdict.reason = in.text();
  }
  for (const core::Port port : ports_) {
    if (!unpack_flag(in)) continue;
    auto record = std::make_shared<Record>();
    for (std::size_t i = 0; i < graph_.nodes[port.node].setup.output_columns.size(); ++i)
      record->set(i, unpack_cell(in));
    slot.steps[port.node].outputs[port.output] = std::move(record);
  }
  bytes = all.bytes;
  return true;
} catch (const std::runtime_error&) {
  return false;
}

void RowFormat::fail(const std::string& source, const std::string& reason, core::Slot& slot) const {
  slot.sample = {{.source = source, .starts_clip = true}};
  for (const std::size_t node : nodes_) {
    core::Step& step = slot.steps[node];
    step.called = node == 0;
    step.failed = true;
    step.verdict.lower(Quality::bad, reason);
  }
}

}  // namespace oreflow::batch
