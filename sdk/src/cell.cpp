#include <atomic>
#include <oreflow/record.hpp>
#include <variant>

namespace oreflow {
namespace {

// A NaN has room for 52 bits, and an address may have 56. Its lowest four are 0.
constexpr int kAlignmentBits = 4;

}  // namespace

struct alignas(1 << kAlignmentBits) Cell::Shared {
  std::variant<std::string, std::vector<double>> contents;
  std::atomic<std::size_t> cells{1};
};

Cell::Cell(std::string text) { share(new Shared{std::move(text)}); }
Cell::Cell(std::vector<double> vector) { share(new Shared{std::move(vector)}); }

const std::string* Cell::text() const {
  return is_shared() ? std::get_if<std::string>(&shared()->contents) : nullptr;
}

const std::vector<double>* Cell::vector() const {
  return is_shared() ? std::get_if<std::vector<double>>(&shared()->contents) : nullptr;
}

bool Cell::operator==(const Cell& other) const {
  if (is_shared() != other.is_shared()) return false;
  return is_shared() ? shared()->contents == other.shared()->contents : number() == other.number();
}

Cell::Shared* Cell::shared() const { return std::bit_cast<Shared*>((bits_ - kNothing) << kAlignmentBits); }

void Cell::share(Shared* contents) {
  bits_ = kNothing + (std::bit_cast<std::uint64_t>(contents) >> kAlignmentBits);
}

void Cell::retain() const { shared()->cells.fetch_add(1, std::memory_order_relaxed); }

void Cell::release() const {
  if (shared()->cells.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared();
}

}  // namespace oreflow
