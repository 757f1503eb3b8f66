// What a job and its workers tell each other.
#pragma once

#include "batch/split.hpp"

namespace oreflow::batch {

// A clip, as it is asked for.
struct Order {
  std::string key;  // of its results, below the job's
  std::string name;
  std::string content;  // a digest
};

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

// What came of an order. Its rows are under KEY.ATTEMPT.0, KEY.ATTEMPT.1 and so on.
struct Receipt {
  std::string key;
  std::string run;
  std::string attempt;
  std::uint64_t pieces = 0;
  std::uint64_t samples = 0;
  std::string failure;
};

std::string piece_key(const std::string& job, const Receipt& receipt, std::uint64_t piece);
std::string random_name();

template <class Note>
std::string encode(const Note& note);
// Empty where the bytes are no such note, or of another format.
template <class Note>
std::optional<Note> decode(std::string_view bytes);

}  // namespace oreflow::batch
