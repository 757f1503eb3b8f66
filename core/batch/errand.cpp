#include "batch/errand.hpp"

#include <fmt/core.h>

#include <array>
#include <future>

#include "batch/rows.hpp"
#include "runtime/line.hpp"
#include "runtime/running.hpp"

namespace oreflow::batch {
namespace {

using Progress = WorkQueue::Progress;

constexpr auto kTick = std::chrono::milliseconds(500);
// By then the servers' share of the work is slight, and other workers may be idle.
constexpr double kKeptS = 2;

// The line stops with the thread.
std::jthread start(core::Line& line, std::promise<void>& ending) {
  core::start_all_or_none(std::array{&line});
  return std::jthread([&line, &ending](const std::stop_token& stop) {
    const std::stop_callback stopping(stop, [&] { line.stop(); });
    line.run();
    ending.set_value();
  });
}

}  // namespace

Errand::Errand(Bench& bench, const Tender& tender, const Share& share, const WorkQueue::Task& task,
               const std::stop_token& stop)
    : bench_(bench), log_(bench.environment.log), tender_(tender), share_(share), task_(task), stop_(stop) {}

bool Errand::carry_out() {
  const std::optional<Orders> orders = decode<Orders>(task_.body);
  try {
    report(orders ? work_through(*orders) : Progress::done);
  } catch (const Stopped&) {
    report(Progress::failed);
  }
  return orders.has_value();
}

// If it is lost, the task comes round again.
void Errand::report(Progress progress) try {
  bench_.queue->report(task_, progress);
} catch (const std::exception&) {
}

Progress Errand::work_through(const Orders& orders) {
  const std::string key = tender_.job + "." + orders[0].key;
  waiting_.assign(orders.begin(), orders.end());
  const auto earlier = persist(stop_, log_, [&] { return bench_.queue->get(key); });
  for (const Receipt& done : (earlier ? decode<Receipts>(*earlier) : std::nullopt).value_or(Receipts()))
    std::erase_if(waiting_,
                  [&](const Order& order) { return order.key == done.key && done.failure.empty(); });
  const bool alone = orders.size() == 1;
  if (!alone && task_.attempt > 1) hand_back_the_rest();

  Receipts receipts;
  while (!waiting_.empty()) {
    const Order order = std::move(waiting_.front());
    waiting_.pop_front();
    Receipt receipt{order.key, tender_.run, attempt_, uploaded_bytes_ + rows_.size()};
    try {
      receipt.samples = measure(order);
      log_(LogLevel::info,
           fmt::format("job {:.8}: {}: {} samples", tender_.run, order.name, receipt.samples));
    } catch (const Stopped&) {
      throw;
    } catch (...) {
      log_(LogLevel::error, fmt::format("{}: {}", order.name, current_error()));
      if (alone && task_.attempt < kMostFailures) return Progress::failed;
      receipt.failure = fmt::format("{} (worker {})", current_error(), bench_.worker);
    }
    receipt.end_byte = uploaded_bytes_ + rows_.size();
    if (alone || receipt.failure.empty())
      receipts.push_back(std::move(receipt));
    else
      hand_back(order);
    if (steady_time_s() - began_s_ > kKeptS) hand_back_the_rest();
  }
  upload(1);
  if (!receipts.empty()) persist(stop_, log_, [&] { bench_.queue->put(key, encode(receipts)); });
  return Progress::done;
}

void Errand::hand_back(const Order& order) {
  persist(stop_, log_, [&] { bench_.queue->add(tender_.run, encode(Orders{order})); });
}

void Errand::hand_back_the_rest() {
  for (; !waiting_.empty(); waiting_.pop_front()) hand_back(waiting_.front());
}

void Errand::upload(std::size_t least_bytes) {
  for (std::unique_lock lock(rows_mutex_); rows_.size() >= least_bytes; lock.lock()) {
    const std::string key = piece_key(tender_.job, attempt_, uploaded_bytes_ / kPieceBytes);
    const std::string piece = rows_.substr(0, kPieceBytes);
    rows_.erase(0, piece.size());
    uploaded_bytes_ += piece.size();
    lock.unlock();
    persist(stop_, log_, [&] { bench_.queue->put(key, piece); });
  }
}

// Gives the number of samples.
std::uint64_t Errand::measure(const Order& order) {
  if (stop_.stop_requested()) throw Stopped();
  if (task_.attempt > kMostAttempts)
    throw std::runtime_error(fmt::format("{} attempts ended in a crash, a hang or silence", kMostAttempts));
  bench_.last = std::make_unique<core::Graph>(share_.graph(bench_.environment));
  core::Graph& graph = *bench_.last;
  aim_at(graph, tender_.input, order);
  const RowFormat format(graph, tender_.outputs);

  std::atomic<double> sampled_s = steady_time_s();
  core::Line line(graph, bench_.scheduler);
  std::vector<core::Line::Tap> wanted;
  wanted.reserve(format.ports().size());
  for (const core::Port port : format.ports())
    wanted.push_back(line.tap(port, [](const core::Tapped& /*tapped*/) {}));
  line.observe([&](const core::Slot& slot) {
    const std::scoped_lock lock(rows_mutex_);
    format.write(slot, rows_);
    sampled_s = steady_time_s();
  });
  std::promise<void> ending;
  const std::future<void> end = ending.get_future();
  const std::jthread feeder = start(line, ending);
  while (end.wait_for(kTick) != std::future_status::ready) {
    if (stop_.stop_requested()) throw Stopped();
    if (steady_time_s() - sampled_s > bench_.stuck_after_s) {
      log_(LogLevel::error, fmt::format("{}: '{}' does not return", order.name, line.longest_call().node));
      std::abort();
    }
    report(Progress::working);
    if (steady_time_s() - began_s_ > kKeptS) hand_back_the_rest();
    upload(kPieceBytes);
  }
  const core::LineReport done = line.report();
  // In the whole archive, a clip that is unreadable is only so many bad rows.
  if (done.failure && !done.failure->starts_with("no readable sample"))
    throw std::runtime_error(*done.failure);
  return done.samples;
}

}  // namespace oreflow::batch
