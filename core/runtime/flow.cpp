#include "runtime/flow.hpp"

#include <tbb/concurrent_queue.h>
#include <tbb/flow_graph.h>

#include <algorithm>

namespace oreflow::core {
namespace {

namespace flow = tbb::flow;
using Gate = flow::multifunction_node<Slot*, std::tuple<Slot*>, flow::lightweight>;
using Worker = flow::multifunction_node<Slot*, std::tuple<Slot*>>;
using OffWorker = flow::async_node<Slot*, Slot*>;

// A step that the next sample waits for.
struct Handover {
  std::size_t to;
  std::optional<std::size_t> feedback_input;
  std::size_t output = 0;
};

// Of a node that waits on a network or device.
struct OwnThread {
  explicit OwnThread(flow::graph& graph)
      : node(graph, flow::unlimited,
             [this](Slot* slot, OffWorker::gateway_type& /*gateway*/) { work.push(slot); }) {}

  tbb::concurrent_bounded_queue<Slot*> work;  // null ends the thread
  OffWorker node;
  std::jthread thread;
};

// TBB's nodes are large and lie apart, so that the stages of a long graph stay in cache.
struct Stage {
  std::set<std::size_t> inputs;
  int handovers_in = 0;
  bool blocks = false;
  bool has_edges = false;                  // to other readers than:
  std::optional<std::size_t> straight_on;  // the one that runs in the same task
  std::vector<Handover> handovers_out;

  std::unique_ptr<Gate> gate;
  std::unique_ptr<Worker> worker;
  std::unique_ptr<OwnThread> own;

  // The source has admission as its one input.
  int waits_for() const { return std::max(static_cast<int>(inputs.size()), 1) + handovers_in; }
  flow::receiver<Slot*>& body() const {
    return worker ? static_cast<flow::receiver<Slot*>&>(*worker) : own->node;
  }
  flow::receiver<Slot*>& entry() const { return gate ? *gate : body(); }
  auto& exit() const { return worker ? flow::output_port<0>(*worker) : flow::output_port<0>(own->node); }

  // Counts one in. True if it was the last.
  bool completes(Step& step) const {
    const int count = waits_for();
    if (count == 1) return true;
    // Whoever finds only itself missing has nobody to race with.
    if (step.missing.load(std::memory_order_acquire) > 1 &&
        step.missing.fetch_sub(1, std::memory_order_acq_rel) > 1)
      return false;
    step.missing.store(count, std::memory_order_relaxed);
    return true;
  }
};

void plan(const Graph& graph, std::vector<Stage>& stages) {
  const auto hand_over = [&](std::size_t from, Handover handover) {
    stages[from].handovers_out.push_back(handover);
    ++stages[handover.to].handovers_in;
  };
  const std::size_t end = graph.nodes.size();
  for (std::size_t position = 0; position < end; ++position) {
    const GraphNode& node = graph.nodes[position];
    std::set<std::size_t>& inputs = stages[position].inputs;
    for (std::size_t i = 0; i < node.edges.size(); ++i) {
      for (const Port port : node.edges[i]) {
        if (node.type->inputs[i].kind == InputInfo::Kind::feedback)
          hand_over(port.node, {position, i, port.output});
        else
          inputs.insert(port.node);
      }
    }
    stages[position].blocks = node.type->blocks;
    if (position > 0 && inputs.empty()) inputs.insert(0);
    if (node.stateful()) hand_over(position, {position});
    for (const std::size_t input : inputs) stages[end].inputs.erase(input);
    stages[end].inputs.insert(position);
  }
  hand_over(end, {end});
}

}  // namespace

struct Flow::Parts {
  flow::graph graph;
  std::vector<Stage> stages;
  Stepper step;

  void hand_over(Slot& slot, std::size_t position) {
    for (const Handover& handover : stages[position].handovers_out) {
      Step& next = slot.next->steps[handover.to];
      if (handover.feedback_input)
        next.fed_back[*handover.feedback_input] = {slot.steps[position].outputs[handover.output],
                                                   slot.sample.clip};
      if (stages[handover.to].completes(next)) stages[handover.to].body().try_put(slot.next);
    }
  }

  // One reading of the clock ends a step and begins the next.
  void run_from(Slot& slot, std::size_t position) {
    for (Clock::time_point now = Clock::now();;) {
      Stage& stage = stages[position];
      step(slot, position, now);
      if (stage.straight_on) now += slot.steps[position].worked;
      hand_over(slot, position);
      if (stage.has_edges) {
        stage.exit().try_put(&slot);
        now = Clock::now();
      }
      if (!stage.straight_on) return;
      position = *stage.straight_on;
      if (!stages[position].completes(slot.steps[position])) return;
    }
  }

  void add_own_thread(std::size_t position) {
    OwnThread& own = *(stages[position].own = std::make_unique<OwnThread>(graph));
    own.thread = std::jthread([this, &own, position] {
      Slot* slot = nullptr;
      for (own.work.pop(slot); slot != nullptr; own.work.pop(slot)) {
        step(*slot, position, Clock::now());
        hand_over(*slot, position);
        own.node.gateway().try_put(slot);
      }
    });
  }

  void add(std::size_t position) {
    Stage& stage = stages[position];
    if (stage.blocks)
      add_own_thread(position);
    else
      stage.worker = std::make_unique<Worker>(
          graph, flow::unlimited,
          [this, position](Slot* slot, Worker::output_ports_type& /*ports*/) { run_from(*slot, position); });

    if (stage.waits_for() > 1) {
      stage.gate = std::make_unique<Gate>(
          graph, flow::unlimited, [&stage, position](Slot* slot, Gate::output_ports_type& ports) noexcept {
            if (stage.completes(slot->steps[position])) std::get<0>(ports).try_put(slot);
          });
      flow::make_edge(flow::output_port<0>(*stage.gate), stage.body());
    }
    for (const std::size_t input : stage.inputs) {
      Stage& from = stages[input];
      if (!from.straight_on && !from.blocks && !stage.blocks) {
        from.straight_on = position;
      } else {
        from.has_edges = true;
        flow::make_edge(from.exit(), stage.entry());
      }
    }
  }
};

Flow::Flow(const Graph& graph, Scheduler& scheduler, Stepper step)
    : slots_(scheduler.permits_per_line() + 1) {
  const std::size_t nodes = graph.nodes.size();
  scheduler.in_arena([&] { parts_ = std::make_unique<Parts>(); });
  parts_->step = std::move(step);
  parts_->stages = std::vector<Stage>(nodes + 1);
  plan(graph, parts_->stages);
  for (std::size_t i = 0; i <= nodes; ++i) parts_->add(i);

  for (std::size_t s = 0; s < slots_.size(); ++s) {
    Slot& slot = slots_[s];
    slot.next = &slots_[(s + 1) % slots_.size()];
    slot.steps = std::vector<Step>(nodes + 1);
    for (std::size_t i = 0; i <= nodes; ++i) {
      const Stage& stage = parts_->stages[i];
      slot.steps[i].missing = stage.waits_for() - (s == 0 ? stage.handovers_in : 0);
      if (i == nodes) continue;
      slot.steps[i].outputs.resize(graph.nodes[i].outputs.size());
      slot.steps[i].arguments.resize(graph.nodes[i].edges.size());
      if (std::ranges::count(graph.nodes[i].type->inputs, InputInfo::Kind::feedback, &InputInfo::kind) > 0)
        slot.steps[i].fed_back.resize(graph.nodes[i].edges.size());
    }
  }
}

Flow::~Flow() {
  for (Stage& stage : parts_->stages) {
    if (!stage.own) continue;
    stage.own->work.push(nullptr);
    stage.own->thread.join();
  }
  parts_->graph.wait_for_all();
}

void Flow::start(Pending&& pending) {
  Slot& slot = slots_[pending.sample.sequence % slots_.size()];
  slot.sample = std::move(pending.sample);
  slot.capture = std::move(pending.capture);
  slot.read_at = pending.read_at;
  parts_->stages[0].entry().try_put(&slot);
}

}  // namespace oreflow::core
