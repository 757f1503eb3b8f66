// Values as bytes. Numbers take the shortest of three forms that gives them back exactly.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <oreflow/record.hpp>
#include <oreflow/sample.hpp>
#include <stdexcept>

namespace oreflow::history {

static_assert(std::endian::native == std::endian::little);

enum class Form : std::uint8_t { nothing, whole, single, full, text, vector };

struct Packer {
  std::string bytes;

  template <class T>
  void raw(T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  // Seven bits a byte, lowest first.
  void count(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
  void text(std::string_view value) {
    count(value.size());
    bytes += value;
  }
  void floats(const std::vector<double>& values, double factor = 1) {
    count(values.size() * sizeof(float));
    for (const double value : values) raw(static_cast<float>(value * factor));
  }

  // A cell starts with one byte: its form, and above that 1 + its quality, or 0 for a skip.
  void tag(Form form, std::optional<Quality> quality) {
    bytes += static_cast<char>(static_cast<int>(form) | (quality ? 1 + static_cast<int>(*quality) : 0) << 4);
  }
  void number(double value, Quality quality = Quality::good) {
    if (value >= 0 && value < 0x1p28 && value == std::trunc(value)) {
      tag(Form::whole, quality);
      count(static_cast<std::uint64_t>(value));
    } else if (std::abs(value) < 1e38 && static_cast<float>(value) == value) {
      tag(Form::single, quality);
      raw(static_cast<float>(value));
    } else {
      tag(Form::full, quality);
      raw(value);
    }
  }
};

struct PackedCell {
  Form form = Form::nothing;
  std::optional<Quality> quality;
  double number = 0;
  std::string_view bytes;     // a text, or a vector's floats
  std::uint64_t held_ms = 0;  // of a text
};

inline std::vector<double> unpack_floats(std::string_view bytes) {
  std::vector<double> values(bytes.size() / sizeof(float));
  for (std::size_t i = 0; i < values.size(); ++i) {
    float value = 0;
    std::memcpy(&value, &bytes[i * sizeof value], sizeof value);
    values[i] = value;
  }
  return values;
}

[[noreturn]] inline void damaged() { throw std::runtime_error("history.sqlite holds a damaged row"); }

// For what indexes an array.
template <class Enum>
Enum checked(std::int64_t value, Enum last) {
  if (value < 0 || value > static_cast<std::int64_t>(last)) damaged();
  return static_cast<Enum>(value);
}

struct Unpacker {
  std::string_view bytes;

  std::string_view take(std::size_t size) {
    if (size > bytes.size()) damaged();
    const std::string_view taken(bytes.data(), size);
    bytes.remove_prefix(size);
    return taken;
  }
  template <class T>
  T raw() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::uint64_t count() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = raw<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    damaged();
  }
  std::string_view text() { return take(count()); }

  PackedCell cell() {
    const auto tag = raw<std::uint8_t>();
    PackedCell cell{.form = checked(tag & 0xF, Form::vector)};
    if (tag > 0xF) cell.quality = checked((tag >> 4) - 1, Quality::bad);
    if (cell.form == Form::whole)
      cell.number = static_cast<double>(count());
    else if (cell.form == Form::single)
      cell.number = raw<float>();
    else if (cell.form == Form::full)
      cell.number = raw<double>();
    else if (cell.form != Form::nothing)
      cell.bytes = text();
    if (cell.form == Form::text) cell.held_ms = count();
    return cell;
  }
};

}  // namespace oreflow::history
