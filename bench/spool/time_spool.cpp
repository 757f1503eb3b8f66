// Messages a second through the queue on disk: written, read back and acknowledged.
#include <fmt/core.h>

#include <ctime>
#include <oreflow/waiting.hpp>

#include "spool/spool.hpp"

namespace {

constexpr int kMessages = 200'000;
constexpr int kTarget = 20'000;

void measure(const std::string& path, const char* name, std::size_t batch_size, std::uint64_t max_bytes) {
  const double began_s = oreflow::steady_time_s();
  const std::clock_t began = std::clock();
  oreflow::spool::Spool spool(path, max_bytes);
  std::vector<oreflow::spool::Message> batch(batch_size, {0, "values", std::string(200, 'x')});
  for (std::int64_t id = 0; id < kMessages; spool.push(batch))
    for (auto& message : batch) message.id = ++id;
  while (spool.size() > 0) spool.acknowledge(spool.read(0, batch_size).back().id);
  fmt::print("{:24} {:9.0f} a second, {:9.0f} a CPU second (target {})\n", name,
             kMessages / (oreflow::steady_time_s() - began_s),
             kMessages / (static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC), kTarget);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  measure(std::string(argv[1]) + "/roomy", "batches of 100", 100, 1 << 30);
  measure(std::string(argv[1]) + "/full", "batches of 100, full", 100, 1 << 20);
}
