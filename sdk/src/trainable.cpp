#include <cmath>
#include <oreflow/trainable.hpp>
#include <unordered_map>

namespace oreflow {
namespace {

template <class T>
const T& entry(const std::map<std::string, T>& entries, const std::string& name, std::size_t size) {
  const auto found = entries.find(name);
  if (found == entries.end()) throw std::runtime_error("the model lacks '" + name + "'");
  if (size != FittedState::kAnySize && found->second.size() != size)
    throw std::runtime_error("the model's '" + name + "' has the wrong size");
  return found->second;
}

}  // namespace

const std::vector<double>& FittedState::numbers(const std::string& name, std::size_t size) const {
  return entry(number_entries, name, size);
}

const std::vector<std::string>& FittedState::texts(const std::string& name, std::size_t size) const {
  return entry(text_entries, name, size);
}

FeatureReader::FeatureReader(const std::vector<std::string>& features, const Columns& columns) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t i = 0; i < columns.size(); ++i) positions.emplace(columns[i].name, i);
  for (const std::string& feature : features) {
    const std::size_t bracket = feature.rfind('[');
    if (const auto whole = positions.find(feature); whole != positions.end()) {
      if (columns[whole->second].kind != ColumnKind::number)
        throw std::runtime_error("the model learned on the column '" + feature +
                                 "', which here does not hold numbers");
      places_.push_back({whole->second, 0});
    } else if (const auto vector = positions.find(feature.substr(0, bracket));
               vector != positions.end() && columns[vector->second].kind == ColumnKind::vector) {
      places_.push_back({vector->second, std::strtoul(feature.c_str() + bracket + 1, nullptr, 10)});
    } else {
      throw std::runtime_error("the model learned on the column '" + feature + "', which is missing here");
    }
  }
}

void FeatureReader::read(const Record& record, std::span<double> values) const {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Cell& cell = record[places_[i].column];
    const std::optional<double> number = cell.number();
    const std::vector<double>* vector = number ? nullptr : cell.vector();
    const bool has_element = vector != nullptr && places_[i].element < vector->size();
    values[i] = has_element ? (*vector)[places_[i].element] : number.value_or(NAN);
  }
}

}  // namespace oreflow
