#include <oreflow/node_type.hpp>

namespace oreflow {

Column::Column(Node* node, std::string name, std::string help, ColumnKind kind, std::string_view trait)
    : info_{std::move(name), std::move(help), kind}, trait_(trait) {
  node->columns_.push_back(this);
}

void Node::attach(Host& host, Setup& setup) {
  host_ = &host;
  for (Column* column : columns_)
    if (column->trait_.empty() || setup.has_trait(column->trait_))
      column->position_ = setup.add_column(column->info_);
  prepare(setup);
}

std::vector<OutputInfo> NodeType::outputs(const Node& node) const {
  std::vector<OutputInfo> all(1);
  if (result) all[0] = {std::string(result->short_name()), "", *result};
  all.insert(all.end(), node.declared_outputs().begin(), node.declared_outputs().end());
  return all;
}

}  // namespace oreflow
