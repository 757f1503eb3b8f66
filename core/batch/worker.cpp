#include "batch/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "batch/rows.hpp"

namespace oreflow::batch {
namespace {

constexpr double kTickS = 0.25;
constexpr double kWaitForTaskS = 1;
constexpr double kGlanceS = 0.01;
constexpr double kOfferLastsS = 5;
constexpr double kOfferRememberedS = 600;
constexpr std::size_t kMostContracts = 1000;
constexpr std::size_t kDifferencesShown = 6;

std::string own_name() {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  return fmt::format("{}/{}", machine.data(), getpid());
}

}  // namespace

Worker::Worker(std::vector<Share> shares, core::Environment& environment, const Options& options)
    : shares_(std::move(shares)),
      environment_(environment),
      input_(options.input),
      bench_{environment, options.connect(), own_name(), options.stuck_after_s, {options.threads}},
      offers_(options.connect()) {}

void Worker::skip_malformed() {
  if (const std::uint64_t count = ++malformed_; std::has_single_bit(count))
    environment_.log(LogLevel::warning, fmt::format("{} malformed messages were skipped so far", count));
}

Worker::Contract Worker::consider(Tender tender) {
  Contract contract{std::move(tender)};
  const Tender& asked = contract.tender;
  const Share& nearest = *std::ranges::min_element(
      shares_, {}, [&](const Share& share) { return differences(share.recipe, asked.recipe).size(); });
  if (!input_.empty()) contract.tender.input = input_;
  try {
    std::vector<std::string> unlike = differences(nearest.recipe, asked.recipe);
    if (unlike.size() > kDifferencesShown) {
      unlike.resize(kDifferencesShown);
      unlike.emplace_back("and more");
    }
    if (!unlike.empty()) throw std::runtime_error(fmt::format("they differ in {}", fmt::join(unlike, ", ")));
    const core::Graph graph = nearest.graph(environment_);
    const RowFormat has_the_outputs(graph, asked.outputs);
    aim_at(graph, asked.input, asked.first);
    contract.share = &nearest;
    environment_.log(LogLevel::info, fmt::format("joins job {:.8}, on {}", asked.run, asked.input));
  } catch (...) {
    contract.refusal = current_error();
    environment_.log(LogLevel::warning, fmt::format("refuses job {:.8}: {}", asked.run, contract.refusal));
  }
  return contract;
}

void Worker::answer_offers(const std::stop_token& stop) {
  const auto offer = persist(stop, environment_.log, [&] { return offers_->next_offer(kTickS); });
  if (!offer) return;
  const std::optional<Tender> tender = decode<Tender>(offer->body);
  if (!tender) return skip_malformed();
  const auto is_its = [&](const Contract& contract) { return contract.tender.run == tender->run; };
  std::unique_lock lock(mutex_);
  contracts_.remove_if([&](const Contract& contract) {
    return (tender->closed && is_its(contract)) || steady_time_s() - contract.offered_s > kOfferRememberedS;
  });
  auto known = std::ranges::find_if(contracts_, is_its);
  if (known == contracts_.end()) {
    if (tender->closed || contracts_.size() == kMostContracts) return;
    lock.unlock();
    Contract contract = consider(*tender);
    lock.lock();
    known = contracts_.insert(contracts_.begin(), std::move(contract));
  }
  known->offered_s = steady_time_s();
  const Reply reply{bench_.worker, known->refusal, busy_};
  lock.unlock();
  offered_.notify_one();
  persist(stop, environment_.log, [&] { offers_->answer(*offer, encode(reply)); });
}

// Jobs take turns.
std::optional<Worker::Contract> Worker::next_contract(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  auto next = contracts_.end();
  const auto is_open = [](const Contract& contract) {
    return contract.share != nullptr && steady_time_s() - contract.offered_s < kOfferLastsS;
  };
  offered_.wait(lock, stop,
                [&] { return (next = std::ranges::find_if(contracts_, is_open)) != contracts_.end(); });
  if (stop.stop_requested()) return std::nullopt;
  contracts_.splice(contracts_.end(), contracts_, next);
  return *next;
}

void Worker::run(const std::stop_token& stop) {
  const std::jthread answering([this](const std::stop_token& ended) {
    try {
      while (true) answer_offers(ended);
    } catch (const Stopped&) {
    }
  });
  environment_.log(LogLevel::info, "worker " + bench_.worker + " waits for jobs");
  std::string worked_for;
  double worked_s = -kWaitForTaskS;
  while (const std::optional<Contract> contract = next_contract(stop)) {
    // A job that has nothing left to give must not keep it from one that has.
    const bool is_wanted = worked_for != contract->tender.run && steady_time_s() - worked_s < kWaitForTaskS;
    const double patience_s = is_wanted ? kGlanceS : kWaitForTaskS;
    std::optional<WorkQueue::Task> task;
    try {
      task = bench_.queue->take(contract->tender.run, patience_s);
    } catch (const std::exception&) {
      pause_for(std::min(patience_s, kTickS), stop);  // the job has ended, or a server has
    }
    if (!task) continue;
    busy_ = true;
    if (!Errand(bench_, contract->tender, *contract->share, *task, stop).carry_out()) skip_malformed();
    busy_ = false;
    worked_for = contract->tender.run;
    worked_s = steady_time_s();
  }
}

}  // namespace oreflow::batch
