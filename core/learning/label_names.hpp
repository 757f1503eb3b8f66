#pragma once

#include <unordered_map>

#include "learning/label_sheet.hpp"

namespace oreflow::core {

// The files, clips and folders that samples come from, by every name that a sheet may call them.
class Places {
 public:
  explicit Places(const std::vector<Sample>& samples);

  // By the place that a column names. Empty where it names none. Throws for a name that fits two places,
  // unless another cell of its row names the folder of one.
  std::vector<RowGroup> group_by_name(const Table& table, const TableColumn& names,
                                      const std::string& path) const;

 private:
  using Found = std::vector<std::size_t>;
  struct Place {
    std::string path;
    std::size_t folder;  // Matches::kNone at the top
  };

  std::size_t add(const std::string& path, bool is_file);
  Found find(const std::string& written) const;
  Found find_in_folder(const std::vector<const TableColumn*>& others, std::size_t row,
                       const std::string& name) const;
  void narrow(const std::vector<const TableColumn*>& others, std::size_t row, Found& found) const;

  std::vector<Place> places_;
  std::vector<std::size_t> files_;  // by sample
  std::unordered_map<std::string, std::size_t> by_path_;
  std::unordered_map<std::string, Found> by_ending_;
};

}  // namespace oreflow::core
