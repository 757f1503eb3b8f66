#include "modbuslink/look_up.hpp"

#include <netdb.h>

#include <array>
#include <thread>

namespace oreflow::modbuslink {
namespace {

std::vector<std::string> ask(const std::string& host, int flags) {
  const addrinfo wanted{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status = getaddrinfo(host.c_str(), nullptr, &wanted, &found);
  if (status != 0 && flags == AI_NUMERICHOST) return {};
  if (status != 0) throw std::runtime_error("cannot find " + host + ": " + gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  std::vector<std::string> addresses;
  for (std::array<char, NI_MAXHOST> text{}; found != nullptr; found = found->ai_next)
    if (getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0)
      addresses.emplace_back(text.data());
  return addresses;
}

}  // namespace

std::vector<std::string> LookUp::addresses(double timeout_s) {
  if (std::vector<std::string> itself = ask(host_, AI_NUMERICHOST); !itself.empty()) return itself;
  if (!answer_.valid()) {
    std::packaged_task<std::vector<std::string>()> task([host = host_] { return ask(host, 0); });
    answer_ = task.get_future();
    std::thread(std::move(task)).detach();
  }
  if (answer_.wait_for(std::chrono::duration<double>(timeout_s)) != std::future_status::ready)
    throw std::runtime_error("cannot find " + host_ + ": the name server does not answer");
  return answer_.get();
}

}  // namespace oreflow::modbuslink
