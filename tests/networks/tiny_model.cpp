#include "tiny_model.hpp"

#include "support/files.hpp"

// Field numbers are those of onnx.proto.
namespace oreflow::testing {
namespace {

constexpr int kFloat = 1;
constexpr int kInt64 = 7;
constexpr int kBool = 9;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7U) bytes += static_cast<char>(value | 128U);
  return bytes + static_cast<char>(value);
}
std::string number(int tag, std::uint64_t value) { return varint(tag * 8) + varint(value); }
std::string field(int tag, const std::string& bytes) {
  return varint(tag * 8 + 2) + varint(bytes.size()) + bytes;
}
std::string entry(const std::string& key, const std::string& value) {
  return field(1, key) + field(2, value);
}

template <class T>
std::string raw_data(const std::vector<T>& values) {
  return field(9, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

std::string constant(const std::string& name, int type, const networks::Dimensions& shape,
                     const std::string& data) {
  std::string tensor;
  for (const std::int64_t size : shape) tensor += number(1, size);
  return field(5, tensor + number(2, type) + field(8, name) + data);
}

std::string node(const std::string& operation, const std::vector<std::string>& inputs,
                 const std::string& output, const std::string& attributes = "") {
  std::string bytes;
  for (const std::string& input : inputs) bytes += field(1, input);
  return field(1, bytes + field(2, output) + field(4, operation) + attributes);
}

std::string port(const std::string& name, const std::string& shape, int type = kFloat) {
  return field(1, name) + field(2, field(1, number(1, type) + shape));
}

std::string endless_loop() {
  constexpr int kGraphAttribute = 5;
  const std::string scalar = field(2, "");
  const std::string body = node("Identity", {"going"}, "still") + node("Add", {"value", "value"}, "twice") +
                           field(2, "body") + field(11, port("turn", scalar, kInt64)) +
                           field(11, port("going", scalar, kBool)) + field(11, port("value", "")) +
                           field(12, port("still", scalar, kBool)) + field(12, port("twice", ""));
  return node("Loop", {"", "", "pooled"}, "doubled",
              field(5, field(1, "body") + field(6, body) + number(20, kGraphAttribute))) +
         field(12, port("doubled", ""));
}

}  // namespace

std::string TinyModel::bytes() const {
  std::string shape;
  for (const std::int64_t size : input) shape += field(1, size == networks::kAnySize ? "" : number(1, size));
  const std::string elsewhere = field(13, entry("location", "weights.bin")) + number(14, 1);
  std::string graph = node("Conv", {"picture", "weights"}, "sums") + node(activation, {"sums"}, "map") +
                      node("GlobalAveragePool", {"map"}, "means") + node("Flatten", {"means"}, "pooled") +
                      node("Reshape", {"map", "shape"}, "rows") + field(2, "tiny") +
                      constant("weights", kFloat, {std::ssize(weights) / 3, 3, 1, 1},
                               external_weights ? elsewhere : raw_data(weights)) +
                      constant("shape", kInt64, {3}, raw_data<std::int64_t>({0, 0, -1})) +
                      field(11, port("picture", field(2, shape)));
  for (const std::string& output : outputs) graph += field(12, port(output, ""));
  if (endless) graph += endless_loop();
  std::string model = number(1, 8) + field(7, graph) + field(8, number(2, 17));
  for (const auto& item : metadata) model += field(14, entry(item.first, item.second));
  return model;
}

std::string TinyModel::write(const std::filesystem::path& path) const {
  write_file(path, bytes());
  return path.string();
}

}  // namespace oreflow::testing
