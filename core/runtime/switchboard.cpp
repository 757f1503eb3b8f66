#include "runtime/switchboard.hpp"

#include <algorithm>

namespace oreflow::core {
namespace {

void pass_on(const Link& link, const Tapped& tapped) {
  Record chosen;
  if (const auto* record = static_cast<const Record*>(tapped.value.get()))
    for (std::size_t i = 0; i < link.columns.size(); ++i) chosen.set(i, (*record)[link.columns[i]]);
  link.subscription->on_sample(tapped.sample, tapped.value || tapped.failed ? &chosen : nullptr,
                               tapped.verdict);
}

}  // namespace

void Switchboard::add(Line& line) {
  const std::scoped_lock lock(mutex_);
  for (const Line* follower : followers_) connect(*follower, line);
  if (std::ranges::any_of(line.graph().nodes,
                          [](const GraphNode& node) { return !node.setup.subscriptions.empty(); })) {
    for (Line* other : lines_) connect(line, *other);
    followers_.push_back(&line);
  }
  lines_.push_back(&line);
}

void Switchboard::connect(const Line& follower, Line& followed) {
  // Midway through a reload the two may not fit. The follower then has no values, and says so.
  Errors misfits;
  for (const GraphNode& node : follower.graph().nodes) {
    for (const Subscription& subscription : node.setup.subscriptions) {
      if (subscription.line != followed.graph().name) continue;
      collecting(misfits, [&] {
        Connection& made = connections_.emplace_back(
            Connection{&follower, &followed, link_to(followed.graph(), subscription, node.where)});
        made.tap =
            followed.tap(made.link.port, [&made](const Tapped& tapped) { pass_on(made.link, tapped); });
      });
    }
  }
}

void Switchboard::remove(const Line& line) {
  const std::scoped_lock lock(mutex_);
  std::erase(lines_, &line);
  std::erase(followers_, &line);
  for (const Connection& connection : connections_)
    if (connection.followed == &line) connection.link.subscription->on_end();
  connections_.remove_if([&](const Connection& connection) {
    return connection.follower == &line || connection.followed == &line;
  });
}

}  // namespace oreflow::core
