// Cell and Record, against a plain variant and a plain vector of them.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <oreflow/record.hpp>
#include <random>
#include <variant>

namespace oreflow {
namespace {

using Limits = std::numeric_limits<double>;
using Plain = std::variant<std::monostate, double, std::string, std::vector<double>>;

Plain any_plain(std::mt19937_64& random) {
  const std::array extremes{0.0,
                            -0.0,
                            1.0,
                            -1.0,
                            Limits::max(),
                            Limits::lowest(),
                            Limits::min(),
                            Limits::denorm_min(),
                            -Limits::denorm_min()};
  switch (random() % 5) {
    case 0:
      return extremes.at(random() % extremes.size());
    case 1:
      return std::string(random() % 3 * 20, 'x');
    case 2:
      return std::vector<double>(random() % 3, -2.5);
    case 3:
      return {};
    default:
      break;
  }
  const auto number = std::bit_cast<double>(random());
  return std::isfinite(number) ? Plain(number) : Plain();
}

Cell cell_of(const Plain& plain) {
  if (const auto* number = std::get_if<double>(&plain)) return *number;
  if (const auto* text = std::get_if<std::string>(&plain)) return *text;
  if (const auto* vector = std::get_if<std::vector<double>>(&plain)) return *vector;
  return {};
}

void expect_same(const Cell& cell, const Plain& plain) {
  ASSERT_EQ(cell.empty(), plain.index() == 0);
  ASSERT_EQ(cell.number().has_value(), plain.index() == 1);
  ASSERT_EQ(cell.text() != nullptr, plain.index() == 2);
  ASSERT_EQ(cell.vector() != nullptr, plain.index() == 3);
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  EXPECT_TRUE(!cell.number() || bits(*cell.number()) == bits(std::get<1>(plain)));
  EXPECT_TRUE(cell.text() == nullptr || *cell.text() == std::get<2>(plain));
  EXPECT_TRUE(cell.vector() == nullptr || *cell.vector() == std::get<3>(plain));
}

TEST(Cell, KeepsItsValueThroughAnyCopiesAndMoves) {
  std::mt19937_64 random(1);
  std::array<Cell, 6> cells;
  std::array<Plain, 6> plains;
  for (int step = 0; step < 20'000 && !HasFailure(); ++step) {
    const std::size_t to = random() % cells.size();
    const std::size_t from = random() % cells.size();
    if (const auto move = random() % 3; move == 0) {
      cells[to] = cell_of(plains[to] = any_plain(random));
    } else if (move == 1) {
      cells[to] = cells[from];
      plains[to] = plains[from];
    } else {
      cells[to] = std::move(cells[from]);
      plains[to] = std::exchange(plains[from], {});
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      expect_same(cells[i], plains[i]);
      EXPECT_EQ(cells[i] == cells[to], plains[i] == plains[to]);
    }
  }
}

// Their bits are those in which a text's address is kept.
TEST(Cell, TakesEveryNanAndInfinityAsNothing) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1000; ++trial)
    expect_same(std::bit_cast<double>(random() | 0x7FF0'0000'0000'0000), {});
  expect_same(Limits::infinity(), {});
  expect_same(-Limits::infinity(), {});
  expect_same(std::optional<int>(), {});
  expect_same(std::numeric_limits<std::int64_t>::min(), -0x1p63);
  expect_same(std::numeric_limits<std::uint64_t>::max(), 0x1p64);
  expect_same(true, 1.0);
}

TEST(Record, IsARowThatIsEmptyWhereNothingWasSet) {
  constexpr std::size_t kWidth = 12;
  std::mt19937_64 random(3);
  std::array<Record, 2> records;
  std::array<std::vector<Plain>, 2> plains{std::vector<Plain>(kWidth), std::vector<Plain>(kWidth)};
  for (int step = 0; step < 5000 && !HasFailure(); ++step) {
    const std::size_t one = random() % 2;
    const std::size_t column = random() % kWidth;
    if (random() % 4 > 0) {
      records[one].set(column, cell_of(plains[one][column] = any_plain(random)));
    } else {
      records[one].place(column, records[1 - one]);
      std::copy_n(plains[1 - one].begin(), kWidth - column, &plains[one][column]);
      records[one].place(kWidth, {});
    }
    records[one].set(Record::kAbsent, 1);
    for (std::size_t i = 0; i < kWidth; ++i) expect_same(records[one][i], plains[one][i]);
    EXPECT_TRUE(records[one][kWidth].empty() && records[one][Record::kAbsent].empty());
  }
}

}  // namespace
}  // namespace oreflow
