#include "service/publication.hpp"

#include <algorithm>

#include "runtime/slot.hpp"

namespace oreflow::core {
namespace {

struct Readers {
  bool any = false;
  bool sink = false;
  bool learner = false;
};

// By node: each has at most one record.
std::vector<Readers> record_readers(const Graph& graph) {
  std::vector<Readers> readers(graph.nodes.size());
  for (std::size_t position = graph.nodes.size(); position-- > 0;) {
    const GraphNode& reader = graph.nodes[position];
    // A model's window only averages the features, which the next model may want otherwise.
    const bool learns = reader.trainable() != nullptr || (reader.setup.averages && readers[position].learner);
    for (std::size_t i = 0; i < reader.edges.size(); ++i) {
      if (reader.type->inputs[i].kind == InputInfo::Kind::feedback) continue;
      for (const Port port : reader.edges[i]) {
        if (graph.output(port).type.name != Record::kPortType) continue;
        readers[port.node].any = true;
        readers[port.node].sink |= !reader.type->result;
        readers[port.node].learner |= learns;
      }
    }
  }
  return readers;
}

}  // namespace

Publication::Publication(const Graph& graph) {
  const std::vector<Readers> readers = record_readers(graph);
  std::set<std::string> names;
  // What sinks show comes first, and so keeps its names.
  for (const bool only_learned_from : {false, true}) {
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      const GraphNode& node = graph.nodes[i];
      const auto record = std::ranges::find(node.outputs, Record::kPortType,
                                            [](const OutputInfo& output) { return output.type.name; });
      if (record == node.outputs.end()) continue;
      const bool predicts = node.trainable() != nullptr && node.trainable()->predicts();
      const bool shown = readers[i].sink || predicts || (!readers[i].any && record == node.outputs.begin());
      if (only_learned_from ? shown || !readers[i].learner : !shown) continue;
      parts_.push_back(
          {i, static_cast<std::size_t>(record - node.outputs.begin()), node.setup.output_columns.size()});
      for (const ColumnInfo& info : node.setup.output_columns) {
        Column& column = columns_.emplace_back(Column{info, node.name, only_learned_from});
        if (!names.insert(column.name).second) column.name.insert(0, node.name + ".");
      }
    }
  }
}

std::optional<Row> Publication::row(const Slot& slot) const {
  Row row{.qualities = std::vector<std::optional<Quality>>(columns_.size())};
  bool any = false;
  std::size_t first = 0;
  for (const Part& part : parts_) {
    const Step& step = slot.steps[part.node];
    const auto* record = static_cast<const Record*>(step.outputs[part.output].get());
    if (record != nullptr || step.failed) {
      any = true;
      row.verdict.inherit(step.verdict);
      std::fill_n(row.qualities.begin() + static_cast<std::ptrdiff_t>(first), part.width,
                  step.verdict.quality);
      if (record != nullptr) row.cells.place(first, *record);
    }
    first += part.width;
  }
  if (!any) return std::nullopt;
  row.sample = slot.sample;
  return row;
}

}  // namespace oreflow::core
