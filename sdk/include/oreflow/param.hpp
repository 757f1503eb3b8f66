#pragma once

#include <optional>
#include <oreflow/setting.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace oreflow {

class Node;

// Whether a parameter shapes the features that a model learns on, or belongs to the site.
enum class Scope : std::uint8_t { features, site };

struct Range {
  double min;
  double max;
};

// In place of a default: the graph must give a value.
struct Required {
  explicit Required() = default;
};
inline constexpr Required kRequired{};

struct ParamInfo {
  std::string name;
  std::string help;
  std::string type;
  Scope scope = Scope::features;
  bool required = false;
  std::string default_text;
  std::optional<Range> range;
  std::vector<std::string> choices;
};

class ParamBase {
 public:
  ParamBase(Node* node, ParamInfo info);
  ParamBase(const ParamBase&) = delete;
  ParamBase& operator=(const ParamBase&) = delete;
  virtual ~ParamBase() = default;

  const ParamInfo& info() const { return info_; }
  // What the graph said; of kind null where it was silent.
  const Setting& setting() const { return setting_; }
  // Throws SettingError. A null setting keeps the default.
  void assign(const Setting& setting);
  // For faults that only the node can see: call it from `prepare`.
  [[noreturn]] void reject(const std::string& why) const;

 private:
  virtual void store(const Setting& setting) = 0;

  ParamInfo info_;
  Setting setting_;
};

namespace detail {

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
std::string type_name() {
  if constexpr (std::is_same_v<T, bool>)
    return "true or false";
  else if constexpr (std::is_same_v<T, int>)
    return "whole number";
  else if constexpr (std::is_same_v<T, double>)
    return "number";
  else if constexpr (std::is_same_v<T, std::string>)
    return "text";
  else if constexpr (std::is_same_v<T, Setting>)
    return "map";
  else if constexpr (kIsOptional<T>)
    return type_name<typename T::value_type>();
  else
    return "list of " + type_name<typename T::value_type>();
}

std::string number_text(double number);

template <class T>
std::string text_of(const T& value) {
  if constexpr (std::is_same_v<T, bool>)
    return value ? "true" : "false";
  else if constexpr (std::is_arithmetic_v<T>)
    return number_text(value);
  else if constexpr (std::is_same_v<T, std::string>)
    return value;
  else if constexpr (std::is_same_v<T, Setting>)
    return value.flow_text();
  else if constexpr (kIsOptional<T>)
    return value ? text_of(*value) : "";
  else {
    std::string text;
    for (const auto& item : value) text += (text.empty() ? "[" : ", ") + text_of(item);
    return text.empty() ? text : text + "]";
  }
}

}  // namespace detail

// T is bool, int, double, std::string, a std::vector or std::optional of those, or Setting (a map).
template <class T>
class Param : public ParamBase {
 public:
  Param(Node* node, std::string name, T fallback, std::string help, Scope scope = Scope::features)
      : Param(node, std::move(fallback), {.name = std::move(name), .help = std::move(help), .scope = scope}) {
  }
  Param(Node* node, std::string name, T fallback, Range range, std::string help,
        Scope scope = Scope::features)
      : Param(node, std::move(fallback),
              {.name = std::move(name), .help = std::move(help), .scope = scope, .range = range}) {}
  Param(Node* node, std::string name, Required /*tag*/, std::string help, Scope scope = Scope::features)
      : Param(node, T{},
              {.name = std::move(name), .help = std::move(help), .scope = scope, .required = true}) {}
  Param(Node* node, std::string name, Required /*tag*/, Range range, std::string help,
        Scope scope = Scope::features)
      : Param(node, T{},
              {.name = std::move(name),
               .help = std::move(help),
               .scope = scope,
               .required = true,
               .range = range}) {}

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 protected:
  Param(Node* node, T fallback, ParamInfo info)
      : ParamBase(node, completed(std::move(info), fallback)), value_(std::move(fallback)) {}

 private:
  static ParamInfo completed(ParamInfo info, const T& fallback) {
    info.type = detail::type_name<T>();
    if (!info.required) info.default_text = detail::text_of(fallback);
    return info;
  }

  void store(const Setting& setting) override {
    if constexpr (detail::kIsOptional<T>)
      read(setting, value_.emplace());
    else
      read(setting, value_);
  }

  T value_;
};

// One word of a fixed list. The first is the default.
class Choice : public Param<std::string> {
 public:
  Choice(Node* node, std::string name, const std::vector<std::string>& choices, std::string help,
         Scope scope = Scope::features)
      : Param(node, choices.front(),
              {.name = std::move(name), .help = std::move(help), .scope = scope, .choices = choices}) {}
};

}  // namespace oreflow
