#pragma once

#include <map>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>

namespace oreflow {

// The running average of records. Empty cells and bad samples are left out. Columns named *_deg are
// averaged as angles, vectors by element, and text gives its commonest value.
class Average {
 public:
  explicit Average(const Columns& columns);

  void add(const Record& record, const Verdict& verdict);
  Record mean() const;
  // Good while more than half of the samples were; bad where none could be used.
  Verdict verdict() const;
  std::size_t used() const { return used_; }

 private:
  struct Sum {
    bool is_angle = false;
    std::size_t count = 0;
    double value = 0;  // or the cosines
    double sines = 0;
    std::vector<double> elements;
    std::map<std::string, std::size_t> texts;

    void add(const Cell& cell);
    Cell mean() const;
  };

  std::vector<Sum> sums_;
  std::size_t seen_ = 0;
  std::size_t used_ = 0;
  std::size_t good_ = 0;
  std::string latest_reason_;
};

}  // namespace oreflow
