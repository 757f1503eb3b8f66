#include <algorithm>
#include <oreflow/sampling.hpp>
#include <random>

namespace oreflow {

std::vector<std::size_t> spread_sample(std::size_t count, std::size_t most) {
  std::vector<std::size_t> positions(std::min(most, count));
  std::minstd_rand random;
  for (std::size_t stretch = 0; stretch < positions.size(); ++stretch) {
    const std::size_t start = stretch * count / positions.size();
    positions[stretch] = start + random() % ((stretch + 1) * count / positions.size() - start);
  }
  return positions;
}

std::vector<std::size_t> thinned(std::span<const std::size_t> rows, std::size_t most,
                                 const std::function<std::size_t(std::size_t)>& group_of) {
  constexpr std::size_t kFewest = 5;  // one for each inner fold
  if (rows.size() <= most) return {rows.begin(), rows.end()};
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t row : rows) {
    const std::size_t group = group_of(row);
    if (group >= groups.size()) groups.resize(group + 1);
    groups[group].push_back(row);
  }
  std::vector<std::size_t> kept;
  for (const std::vector<std::size_t>& members : groups)
    for (const std::size_t position :
         spread_sample(members.size(), std::max(kFewest, members.size() * most / rows.size())))
      kept.push_back(members[position]);
  std::ranges::sort(kept);
  return kept;
}

}  // namespace oreflow
