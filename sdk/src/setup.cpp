#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/setup.hpp>

namespace oreflow {

bool Setup::has_trait(std::string_view trait) const { return std::ranges::count(traits, trait) > 0; }

void Setup::add_trait(std::string_view trait) {
  if (!has_trait(trait)) traits.emplace_back(trait);
}

std::size_t Setup::input_column(const std::string& name, const ParamBase& named_by) const {
  const auto found = std::ranges::find(input_columns, name, &ColumnInfo::name);
  if (found == input_columns.end())
    named_by.reject("unknown column '" + name + "'" + suggestion(name, names_of(input_columns)));
  return found - input_columns.begin();
}

std::size_t Setup::add_column(ColumnInfo column) {
  output_columns.push_back(std::move(column));
  return output_columns.size() - 1;
}

void Setup::claim(std::string path, const ParamBase& named_by) {
  claims.push_back({std::move(path), named_by.setting().where});
}

}  // namespace oreflow
