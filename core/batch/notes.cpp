#include "batch/notes.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "learning/files.hpp"

namespace oreflow::batch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, key, name, content)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tender, job, run, input, first, recipe, outputs, closed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, worker, refusal, busy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipt, key, run, attempt, first_byte, end_byte, samples, failure)

namespace {

constexpr std::string_view kFormat = "oreflow batch 2\n";

// These become parts of keys.
bool are_names(std::initializer_list<std::string_view> texts) {
  return std::ranges::all_of(texts, [](std::string_view text) {
    return text.size() == core::digest("").size() &&
           text.find_first_not_of("0123456789abcdef") == std::string::npos;
  });
}
bool is_sound(const Order& order) { return are_names({order.key}); }
bool is_sound(const Tender& tender) { return are_names({tender.job, tender.run}); }
bool is_sound(const Reply& /*reply*/) { return true; }
bool is_sound(const Receipt& receipt) { return are_names({receipt.key, receipt.attempt}); }
template <class Note>
bool is_sound(const std::vector<Note>& notes) {
  return !notes.empty() && std::ranges::all_of(notes, [](const Note& note) { return is_sound(note); });
}

}  // namespace

std::string piece_key(const std::string& job, const std::string& attempt, std::uint64_t piece) {
  return fmt::format("{}.{}.{}", job, attempt, piece);
}

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// CBOR, since a file's name need not be UTF-8. The checksum keeps stray messages from its parser.
template <class Note>
std::string encode(const Note& note) {
  std::string body;
  nlohmann::json::to_cbor(nlohmann::json(note), body);
  return fmt::format("{}{}{}", kFormat, core::digest(body), body);
}

template <class Note>
std::optional<Note> decode(std::string_view bytes) try {
  const std::string_view body = bytes.substr(kFormat.size() + core::digest("").size());
  if (!bytes.starts_with(fmt::format("{}{}", kFormat, core::digest(body)))) return std::nullopt;
  const auto note = nlohmann::json::from_cbor(body).get<Note>();
  return is_sound(note) ? std::optional(note) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

template std::string encode(const Orders&);
template std::string encode(const Tender&);
template std::string encode(const Reply&);
template std::string encode(const Receipts&);
template std::optional<Orders> decode(std::string_view);
template std::optional<Tender> decode(std::string_view);
template std::optional<Reply> decode(std::string_view);
template std::optional<Receipts> decode(std::string_view);

}  // namespace oreflow::batch
