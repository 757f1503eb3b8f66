#pragma once

#include "history/database.hpp"

namespace oreflow::history {

// The size of a history's files together.
class SizeCap {
 public:
  explicit SizeCap(double megabytes);

  // Limits the write-ahead log of a new connection.
  void prepare(Database& database) const;
  // Inside a transaction: drops the oldest detail, and never assays or labels. One call does a bounded
  // amount.
  void enforce(Database& database) const;
  // Whether the write-ahead log is far past its share, as it gets while a reader stays in one transaction.
  bool is_log_overgrown(const Database& database) const;

 private:
  std::int64_t log_pages_;
  std::int64_t pages_;
};

}  // namespace oreflow::history
