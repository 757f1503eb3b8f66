#include "batch/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <span>

#include "graph/plant.hpp"
#include "learning/files.hpp"

namespace oreflow::batch {
namespace {

constexpr double kTickS = 0.25;
constexpr double kEarlierResultsS = 0.02;  // one that comes later only costs a worker a look, or some work
constexpr double kProgressEveryS = 5;
constexpr double kRefusedS = 10;
// Every task that was taken has come round again by then, so one that is still missing was lost.
constexpr double kIdleS = 3 * WorkQueue::kSilenceS;
constexpr int kLooksForAPiece = 10;
constexpr double kLookForQueueS = 2;
// Tasks shrink towards the end, so that the workers finish together.
constexpr std::size_t kMostOrdersInTask = 32;
constexpr std::size_t kFewestTasksLeft = 4;

Tender tender_for(const core::Graph& graph, const core::Registry& registry, const Job::Options& options) {
  const Divisible* source = divisible_source(graph);
  const std::vector<bool> theirs = for_workers(graph);
  if (source == nullptr || source->input_path().empty() || !theirs[0])
    throw core::GraphErrors(
        {{graph.nodes[0].where,
          "workers share out pictures and videos: give a folder or a file with --input"}});
  Tender tender{.input = std::filesystem::absolute(source->input_path()).string(),
                .recipe = recipe_of(graph, options.model_id, installed_recipe(registry)),
                .outputs = crossing_outputs(graph)};
  for (const std::string& address : options.observed)
    if (theirs[graph.find_port(Setting::scalar(address)).node]) tender.outputs.insert(address);
  tender.job = core::digest(encode(Tender{.input = core::canonical_path(tender.input).string(),
                                          .recipe = tender.recipe,
                                          .outputs = tender.outputs}));
  return tender;
}

}  // namespace

Job::Job(core::Graph& graph, core::Environment& environment, Options options)
    : graph_(graph),
      log_(environment.log),
      connect_(options.connect),
      tender_(tender_for(graph, environment.registry, options)),
      format_(graph, tender_.outputs),
      assembler_(graph, std::move(options.observer)) {}

void Job::start() {
  queue_ = connect_();
  crier_queue_ = connect_();
  for (const Divisible::Part& part : divisible_source(graph_)->parts()) {
    const std::string content = core::digest(part.content);
    orders_.push_back({core::digest(part.name + content + part.version), part.name, content});
    receipts_[orders_.back().key];
  }
  tender_.first = orders_[0];
  assembler_.start();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Job::run(const std::stop_token& stop) {
  std::optional<std::string> failure;
  try {
    gather(stop);
    assembler_.judge();
  } catch (const Stopped&) {
    failure = "interrupted: the same command goes on from here";
  } catch (...) {
    failure = current_error();
  }
  crier_.reset();
  if (const auto unfinished = assembler_.finish(!failure); !failure) failure = unfinished;
  if (!failure && failed_ > 0)
    failure = fmt::format("{} of {} clips could not be measured: the same command tries only those again",
                          failed_, orders_.size());
  if (malformed_ > 0) log_(LogLevel::warning, fmt::format("{} malformed messages were skipped", malformed_));
  tidy_up(!failure || results_are_damaged_);
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  ended_ = true;
  changed_.notify_all();
}

// What is left behind ages out.
void Job::tidy_up(bool with_results) try {
  if (with_results) queue_->erase_below(tender_.job);
  if (reached_s_ > 0) queue_->remove_queue(tender_.run);
} catch (...) {
  log_(LogLevel::warning, "the job is left on the servers: " + current_error());
}

void Job::gather(const std::stop_token& stop) {
  // On new servers, each of the two waits for an election.
  std::future<std::string> queue = std::async(std::launch::async, [&] { return open_queue(stop); });
  while (take_receipts(kEarlierResultsS, stop)) {
  }
  log_(LogLevel::info,
       fmt::format("{}: {} clips{}", graph_.name, orders_.size(),
                   clips_done_ > 0 ? fmt::format(", of which {} were done before", clips_done_) : ""));
  call_workers(queue.get(), stop);
  told_s_ = steady_time_s();
  for (const Order& order : orders_) {
    const std::optional<Receipt>& receipt = receipts_[order.key];
    while (!receipt) {
      if (!take_receipts(kTickS, stop)) watch_queue(stop);
      watch_workers(stop);
    }
    assemble(order, *receipt, stop);
  }
}

// Gives its name. There must be no crier.
std::string Job::open_queue(const std::stop_token& stop) {
  return persist(stop, log_, [&] {
    std::string name = random_name();
    crier_queue_->open_queue(name);
    return name;
  });
}

void Job::call_workers(std::string queue, const std::stop_token& stop) {
  tender_.run = std::move(queue);
  crier_.emplace(*crier_queue_, tender_, log_);
  order_missing(stop);
  reached_s_ = steady_time_s();
}

void Job::watch_queue(const std::stop_token& stop) {
  if (steady_time_s() - std::max(advanced_s_, looked_s_) < kLookForQueueS) return;
  if (persist(stop, log_, [&] { return queue_->reaches_queue(tender_.run); })) reached_s_ = steady_time_s();
  looked_s_ = steady_time_s();
  if (looked_s_ - std::max(advanced_s_, reached_s_) < WorkQueue::kSilenceS) return;
  log_(LogLevel::warning, "the queue is lost with its server: the rest goes into a new one");
  crier_.reset();
  call_workers(open_queue(stop), stop);
}

void Job::order_missing(const std::stop_token& stop) {
  Orders missing;
  std::ranges::copy_if(orders_, std::back_inserter(missing),
                       [&](const Order& order) { return !receipts_[order.key]; });
  for (std::span<const Order> rest = missing; !rest.empty();) {
    const auto task =
        rest.first(std::clamp<std::size_t>(rest.size() / kFewestTasksLeft, 1, kMostOrdersInTask));
    persist(stop, log_, [&] { queue_->add(tender_.run, encode(Orders(task.begin(), task.end()))); });
    rest = rest.subspan(task.size());
  }
  advanced_s_ = steady_time_s();
}

bool Job::take_receipts(double patience_s, const std::stop_token& stop) {
  const auto bytes = persist(stop, log_, [&] { return queue_->next_below(tender_.job, patience_s); });
  if (!bytes) return false;
  const std::optional<Receipts> receipts = decode<Receipts>(*bytes);
  malformed_ += receipts ? 0 : 1;
  for (const Receipt& receipt : receipts.value_or(Receipts())) note(receipt);
  return true;
}

void Job::note(const Receipt& receipt) {
  // A failure in an earlier run is tried again.
  if (!receipts_.contains(receipt.key) || (!receipt.failure.empty() && receipt.run != tender_.run)) return;
  std::optional<Receipt>& known = receipts_[receipt.key];
  if (known && known->failure.empty()) return;
  advanced_s_ = steady_time_s();
  const std::scoped_lock lock(mutex_);
  clips_done_ += known ? 0 : 1;
  samples_done_ += receipt.samples;
  known = receipt;
}

void Job::watch_workers(const std::stop_token& stop) {
  const Crier::Heard heard = crier_->heard();
  const double now_s = steady_time_s();
  if (!heard.refusal.empty() && heard.accepted_s == 0 && now_s - heard.refused_s > kRefusedS)
    throw std::runtime_error("every worker refuses the job: " + heard.refusal);
  if (heard.willing > 0 && now_s - std::max(advanced_s_, heard.busy_s) > kIdleS) order_missing(stop);
  if (now_s - told_s_ < kProgressEveryS) return;
  told_s_ = now_s;
  log_(LogLevel::info, fmt::format("{}: {} of {} clips done, {}", graph_.name, clips_done_, orders_.size(),
                                   heard.willing == 0 ? "waiting for an `oreflow worker`"
                                                      : fmt::format("workers: {}", heard.willing)));
}

// A server that has just taken the lead may not show it yet.
std::string_view Job::fetch(const std::string& key, const std::stop_token& stop) {
  if (key == piece_key_) return piece_;
  for (int look = 0; look < kLooksForAPiece; ++look, pause_for(2 * kTickS, stop)) {
    if (auto piece = persist(stop, log_, [&] { return queue_->get(key); })) {
      piece_key_ = key;
      return piece_ = std::move(*piece);
    }
  }
  results_are_damaged_ = true;
  throw std::runtime_error("the servers have lost results: start the job again");
}

void Job::assemble(const Order& order, const Receipt& receipt, const std::stop_token& stop) {
  if (!receipt.failure.empty()) {
    ++failed_;
    log_(LogLevel::error, fmt::format("{}: {}", order.name, receipt.failure));
    format_.fail(order.name, "not measured: " + receipt.failure, assembler_.slot());
    return assembler_.complete(stop);
  }
  std::uint64_t samples = 0;
  std::string bytes;
  for (std::uint64_t at = receipt.first_byte; at < receipt.end_byte; at += kPieceBytes - at % kPieceBytes) {
    const std::string_view piece = fetch(piece_key(tender_.job, receipt.attempt, at / kPieceBytes), stop);
    std::string_view rest = bytes +=
        piece.substr(std::min(at % kPieceBytes, piece.size()), receipt.end_byte - at);
    for (; format_.read(rest, assembler_.slot()); ++samples) assembler_.complete(stop);
    bytes.erase(0, bytes.size() - rest.size());
  }
  results_are_damaged_ = samples != receipt.samples;
  if (results_are_damaged_)
    throw std::runtime_error("the results of " + order.name + " are damaged: start the job again");
}

bool Job::wait_for(core::Clock::duration patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [this] { return ended_; });
}

std::vector<core::LineReport> Job::reports() const {
  core::LineReport report = assembler_.report();
  const std::scoped_lock lock(mutex_);
  if (clips_done_ > 0) report.total = samples_done_ * orders_.size() / clips_done_;
  // Progress counts what is measured, also where an earlier clip keeps it from being written.
  if (!ended_) report.samples = std::max(report.samples, samples_done_);
  report.failure = failure_;
  return {report};
}

}  // namespace oreflow::batch
