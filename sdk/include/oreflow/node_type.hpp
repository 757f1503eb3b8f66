#pragma once

#include <oreflow/node_base.hpp>
#include <utility>

namespace oreflow {

class SourceBase;
class SideInput;
template <class T>
struct Capture;

struct InputInfo {
  enum class Kind : std::uint8_t { payload, layers, feedback };
  Kind kind;
  PortType type;  // unnamed for layers
};

// All that the host knows of a node's class, deduced from its operator().
struct NodeType {
  enum class Role : std::uint8_t { step, source, side_input };

  Role role = Role::step;
  int version = 1;
  bool stateful = false;
  bool sees_failures = false;
  bool blocks = false;
  std::vector<InputInfo> inputs;
  std::optional<PortType> result;  // none for a sink
  std::unique_ptr<Node> (*create)() = nullptr;
  void (*call)(Node&, Context&) = nullptr;

  // By position. A sink's first has no type.
  std::vector<OutputInfo> outputs(const Node& node) const;
};

namespace detail {

template <class T>
struct Argument {
  static_assert(Payload<T>, "an argument of operator() must be a payload, Layers, Feedback or Context");
  static constexpr std::optional<InputInfo> kInput{{InputInfo::Kind::payload, port_type<T>()}};
  static const T& get(Context& context, std::size_t input) {
    return *static_cast<const T*>(context.arguments[input]);
  }
};
template <>
struct Argument<Layers> {
  static constexpr std::optional<InputInfo> kInput{{InputInfo::Kind::layers, {}}};
  static const Layers& get(Context& context, std::size_t input) {
    return *static_cast<const Layers*>(context.arguments[input]);
  }
};
template <class T>
struct Argument<Feedback<T>> {
  static constexpr std::optional<InputInfo> kInput{{InputInfo::Kind::feedback, port_type<T>()}};
  static Feedback<T> get(Context& context, std::size_t input) {
    return {static_cast<const T*>(context.arguments[input])};
  }
};
template <>
struct Argument<Context> {
  static constexpr std::optional<InputInfo> kInput{};
  static Context& get(Context& context, std::size_t /*input*/) { return context; }
};
template <class T>
struct Argument<Capture<T>> {
  static constexpr std::optional<InputInfo> kInput{};
  static const Capture<T>& get(Context& context, std::size_t /*input*/) {
    return *static_cast<const Capture<T>*>(context.capture);
  }
};

template <class N, class Result, class... Args>
struct Signature {
  static constexpr std::size_t inputs_before(std::size_t argument) {
    std::size_t position = 0;
    std::size_t count = 0;
    ((count += position++ < argument && Argument<Args>::kInput ? 1 : 0), ...);
    return count;
  }

  template <std::size_t... I>
  static Result apply(Node& node, [[maybe_unused]] Context& context,
                      std::index_sequence<I...> /*positions*/) {
    return static_cast<N&>(node)(Argument<Args>::get(context, inputs_before(I))...);
  }

  static void call(Node& node, Context& context) {
    constexpr std::index_sequence_for<Args...> kPositions;
    if constexpr (std::is_void_v<Result>) {
      apply(node, context, kPositions);
    } else if constexpr (kIsOptional<Result>) {
      if (Result result = apply(node, context, kPositions))
        context.outputs[0] = std::make_shared<const typename Result::value_type>(std::move(*result));
    } else {
      context.outputs[0] = std::make_shared<const Result>(apply(node, context, kPositions));
    }
  }

  static NodeType describe(bool stateful) {
    NodeType type{.version = N::kVersion,
                  .stateful = stateful,
                  .sees_failures = N::kSeesFailures,
                  .blocks = N::kBlocks,
                  .create = []() -> std::unique_ptr<Node> { return std::make_unique<N>(); },
                  .call = call};
    if constexpr (std::is_convertible_v<N*, SourceBase*>) type.role = NodeType::Role::source;
    if constexpr (std::is_convertible_v<N*, SideInput*>) type.role = NodeType::Role::side_input;
    for (const auto& input : std::initializer_list<std::optional<InputInfo>>{Argument<Args>::kInput...})
      if (input) type.inputs.push_back(*input);
    if constexpr (kIsOptional<Result>)
      type.result = port_type<typename Result::value_type>();
    else if constexpr (!std::is_void_v<Result>)
      type.result = port_type<Result>();
    return type;
  }
};

template <class N, class Result, class Class, class... Args>
NodeType describe(Result (Class::* /*body*/)(Args...)) {
  return Signature<N, Result, std::remove_cvref_t<Args>...>::describe(true);
}
template <class N, class Result, class Class, class... Args>
NodeType describe(Result (Class::* /*body*/)(Args...) const) {
  return Signature<N, Result, std::remove_cvref_t<Args>...>::describe(false);
}

template <class N>
void* node_type() {
  static NodeType type = describe<N>(&N::operator());
  return &type;
}

}  // namespace detail
}  // namespace oreflow
