// What a job and its workers tell each other.
#pragma once

#include <oreflow/work_queue.hpp>

#include "batch/split.hpp"

namespace oreflow::batch {

// A clip, as it is asked for.
struct Order {
  std::string key;
  std::string name;
  std::string content;  // a digest
};
// A task. Short clips travel together, since the servers' work is the same for few as for many.
using Orders = std::vector<Order>;

// Repeated while the job runs. It holds no graph, only what tells a worker whether its own is the same.
struct Tender {
  std::string job;  // the same when it is resumed
  std::string run;  // never the same; also its queue's name
  std::string input;
  Order first;
  Recipe recipe;
  Names outputs;
  bool closed = false;
};

struct Reply {
  std::string worker;
  std::string refusal;
  bool busy = false;
};

// What came of an order. Its rows are a stretch of that attempt's bytes, which are stored in pieces.
struct Receipt {
  std::string key;
  std::string run;
  std::string attempt;
  std::uint64_t first_byte = 0;
  std::uint64_t end_byte = 0;
  std::uint64_t samples = 0;
  std::string failure;
};
// Of a task, under the key of its first order.
using Receipts = std::vector<Receipt>;

inline constexpr std::size_t kPieceBytes = WorkQueue::kMaxValueBytes;
std::string piece_key(const std::string& job, const std::string& attempt, std::uint64_t piece);
std::string random_name();

template <class Note>
std::string encode(const Note& note);
// Empty where the bytes are no such note, or of another format.
template <class Note>
std::optional<Note> decode(std::string_view bytes);

}  // namespace oreflow::batch
