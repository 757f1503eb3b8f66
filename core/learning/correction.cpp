#include "learning/correction.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::core {

std::size_t answer_column(const GraphNode& predictor) {
  const char* name = predictor.trainable()->predicts() == Task::regression ? "estimate" : "class";
  const Columns& columns = predictor.setup.output_columns;
  return std::ranges::find_if(columns,
                              [&](const ColumnInfo& column) { return column.name.ends_with(name); }) -
         columns.begin();
}

std::string served_model_id(const Graph& graph) {
  for (const GraphNode& node : graph.nodes)
    for (const std::string& trait : node.setup.traits)
      if (trait.starts_with(kModelTrait)) return trait.substr(kModelTrait.size());
  return "";
}

void Correction::install(GraphNode& place) {
  auto correction = std::make_unique<Correction>();
  correction->estimate_ = answer_column(place);
  correction->regressor_.reset(static_cast<Trainable*>(place.node.release()));
  correction->regressor_type_ = place.type;
  correction->type_ = *place.type;
  correction->type_.call = call;
  place.type = &correction->type_;
  place.node = std::move(correction);
}

void Correction::call(Node& node, Context& context) {
  const auto& self = static_cast<Correction&>(node);
  self.regressor_type_->call(*self.regressor_, context);
  const double bias = self.bias_;
  if (bias == 0 || !context.outputs[0]) return;
  Record record = *static_cast<const Record*>(context.outputs[0].get());
  record.set(self.estimate_, record[self.estimate_].number().value_or(NAN) + bias);
  context.outputs[0] = std::make_shared<const Record>(std::move(record));
}

}  // namespace oreflow::core
