#include "service/publication.hpp"

#include <algorithm>

#include "runtime/slot.hpp"

namespace oreflow::core {
namespace {

struct Readers {
  bool any = false;
  bool sink = false;
  bool alarm = false;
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
        readers[port.node].alarm |= reader.type_name.starts_with("alarm.");
        readers[port.node].learner |= learns;
      }
    }
  }
  return readers;
}

// Why a node's record is published. An earlier reason keeps its columns' names.
enum class Use : std::uint8_t { shown, watched, learned_from, none };

Use use_of(const GraphNode& node, const Readers& readers) {
  if (!node.record_output()) return Use::none;
  const bool predicts = node.trainable() != nullptr && node.trainable()->predicts();
  if (readers.sink || predicts || (!readers.any && node.record_output() == 0)) return Use::shown;
  if (readers.alarm) return Use::watched;
  return readers.learner ? Use::learned_from : Use::none;
}

}  // namespace

Publication::Publication(const Graph& graph) {
  const std::vector<Readers> readers = record_readers(graph);
  std::set<std::string> names;
  for (const Use use : {Use::shown, Use::watched, Use::learned_from}) {
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      const GraphNode& node = graph.nodes[i];
      if (use_of(node, readers[i]) != use) continue;
      parts_.push_back({i, *node.record_output(), node.setup.output_columns.size()});
      for (const ColumnInfo& info : node.setup.output_columns) {
        Column& column = columns_.emplace_back(Column{info, node.name, use == Use::learned_from});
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
