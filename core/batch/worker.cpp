#include "batch/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "batch/rows.hpp"
#include "runtime/run.hpp"

namespace oreflow::batch {
namespace {

using Progress = WorkQueue::Progress;

constexpr double kTickS = 0.25;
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

Worker::Worker(std::vector<Share> shares, core::Environment& environment, Options options)
    : shares_(std::move(shares)),
      environment_(environment),
      options_(std::move(options)),
      name_(own_name()),
      queue_(options_.connect()),
      offers_(options_.connect()) {}

void Worker::skip_malformed() {
  if (const std::uint64_t count = ++malformed_; std::has_single_bit(count))
    environment_.log(LogLevel::warning, fmt::format("{} malformed messages were skipped so far", count));
}

Worker::Contract Worker::consider(Tender tender) {
  Contract contract{std::move(tender)};
  const Tender& asked = contract.tender;
  const Share& nearest = *std::ranges::min_element(
      shares_, {}, [&](const Share& share) { return differences(share.recipe, asked.recipe).size(); });
  if (!options_.input.empty()) contract.tender.input = options_.input;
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
  const Reply reply{name_, known->refusal, busy_};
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
  environment_.log(LogLevel::info, "worker " + name_ + " waits for jobs");
  while (const std::optional<Contract> contract = next_contract(stop)) {
    std::optional<WorkQueue::Task> task;
    try {
      task = queue_->take(contract->tender.run);
    } catch (const std::exception&) {
      pause_for(kTickS, stop);  // the job has ended, or a server has
    }
    if (!task) continue;
    busy_ = true;
    try {
      carry_out(*contract, *task, stop);
    } catch (const Stopped&) {
      report(*task, Progress::failed);
    }
    busy_ = false;
  }
}

// If it is lost, the task comes round again.
void Worker::report(const WorkQueue::Task& task, Progress progress) try {
  queue_->report(task, progress);
} catch (const std::exception&) {
}

void Worker::carry_out(const Contract& contract, const WorkQueue::Task& task, const std::stop_token& stop) {
  const core::Log& log = environment_.log;
  const std::optional<Order> order = decode<Order>(task.body);
  if (!order) {
    skip_malformed();
    return report(task, Progress::done);
  }
  const std::string key = contract.tender.job + "." + order->key;
  const auto earlier = decode<Receipt>(persist(stop, log, [&] { return queue_->get(key); }).value_or(""));
  if (earlier && earlier->failure.empty()) return report(task, Progress::done);

  Receipt receipt{order->key, contract.tender.run, random_name()};
  try {
    if (task.attempt > kMostAttempts)
      throw std::runtime_error(fmt::format("{} attempts ended in a crash, a hang or silence", kMostAttempts));
    measure(contract, *order, task, receipt, stop);
    log(LogLevel::info, fmt::format("job {:.8}: {}: {} samples", receipt.run, order->name, receipt.samples));
  } catch (const Stopped&) {
    throw;
  } catch (...) {
    log(LogLevel::error, fmt::format("{}: {}", order->name, current_error()));
    if (task.attempt < kMostFailures) return report(task, Progress::failed);
    receipt.samples = 0;
    receipt.failure = fmt::format("{} (worker {})", current_error(), name_);
  }
  persist(stop, log, [&] { queue_->put(key, encode(receipt)); });
  report(task, Progress::done);
}

void Worker::measure(const Contract& contract, const Order& order, const WorkQueue::Task& task,
                     Receipt& receipt, const std::stop_token& stop) {
  core::Plant plant;
  const core::Graph& graph = plant.lines.emplace_back(contract.share->graph(environment_));
  last_ = std::move(plant);
  aim_at(graph, contract.tender.input, order);
  const RowFormat format(graph, contract.tender.outputs);

  std::mutex rows_mutex;
  std::string rows;
  std::atomic<double> sampled_s = steady_time_s();
  const auto upload = [&](std::size_t least_bytes) {
    for (std::unique_lock lock(rows_mutex); rows.size() >= least_bytes; lock.lock()) {
      const std::string piece = rows.substr(0, WorkQueue::kMaxValueBytes);
      rows.erase(0, piece.size());
      lock.unlock();
      const std::string key = piece_key(contract.tender.job, receipt, receipt.pieces++);
      persist(stop, environment_.log, [&] { queue_->put(key, piece); });
    }
  };

  core::Run run(last_, options_.threads);
  std::vector<core::Line::Tap> wanted;
  wanted.reserve(format.ports().size());
  for (const core::Port port : format.ports())
    wanted.push_back(run.line(0).tap(port, [](const core::Tapped& /*tapped*/) {}));
  run.line(0).observe([&](const core::Slot& slot) {
    const std::scoped_lock lock(rows_mutex);
    format.write(slot, rows);
    sampled_s = steady_time_s();
  });
  run.start();
  while (!run.wait_for(std::chrono::milliseconds(500))) {
    if (stop.stop_requested()) throw Stopped();
    if (steady_time_s() - sampled_s > options_.stuck_after_s) {
      environment_.log(LogLevel::error,
                       fmt::format("{}: '{}' does not return", order.name, run.line(0).longest_call().node));
      std::abort();
    }
    report(task, Progress::working);
    upload(WorkQueue::kMaxValueBytes);
  }
  const core::LineReport done = run.reports()[0];
  // In the whole archive, a clip that is unreadable is only so many bad rows.
  if (done.failure && !done.failure->starts_with("no readable sample"))
    throw std::runtime_error(*done.failure);
  upload(1);
  receipt.samples = done.samples;
}

}  // namespace oreflow::batch
