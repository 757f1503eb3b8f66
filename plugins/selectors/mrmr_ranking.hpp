#pragma once

#include <oreflow/trainable.hpp>

namespace oreflow::selectors {

// Minimum redundancy, maximum relevance in difference form (Peng, Long and Ding, 2005): the next feature
// has the most mutual information with the target, less its mean with the features before it.
// Numbers are cut into `bins` of equal count (by default 2 to 10, by the rows), and empty is a bin of its
// own. `assay` stands in for the target where the data has values of it. Gives the best `count`, best first.
std::vector<std::size_t> rank_by_mrmr(const Dataset& data, std::size_t count, const std::string& assay,
                                      std::optional<int> bins);

}  // namespace oreflow::selectors
