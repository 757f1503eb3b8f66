#include <algorithm>
#include <filesystem>
#include <oreflow/service.hpp>
#include <oreflow/source.hpp>
#include <oreflow/testing.hpp>
#include <oreflow/yaml.hpp>

namespace oreflow::testing {
namespace {

void* create(std::string_view name, std::string_view interface) {
  for (const OreflowExport& entry : exports())
    if (entry.name == name && entry.interface == interface) return entry.create();
  return nullptr;
}

}  // namespace

TestHost::~TestHost() {
  std::error_code ignored;
  if (!temporary_folder_.empty()) std::filesystem::remove_all(temporary_folder_, ignored);
}

void TestHost::log(LogLevel /*level*/, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  messages.emplace_back(message);
}

std::string TestHost::state_folder() {
  const std::scoped_lock lock(mutex_);
  if (folder.empty()) {
    std::string pattern = std::filesystem::temp_directory_path() / "oreflow-node-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
    folder = temporary_folder_ = pattern;
  }
  return folder;
}

void TestHost::raise_alarm(std::string_view name, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  raised[std::string(name)] = message;
}

void TestHost::clear_alarm(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  raised.erase(std::string(name));
}

std::vector<Alarm> TestHost::alarms() {
  const std::scoped_lock lock(mutex_);
  std::vector<Alarm> all;
  all.reserve(raised.size());
  for (const auto& [name, message] : raised) all.push_back({name, message});
  return all;
}

std::vector<std::string> TestHost::service_names(std::string_view interface) {
  std::vector<std::string> names;
  for (const OreflowExport& entry : exports())
    if (entry.interface == interface) names.emplace_back(entry.name);
  return names;
}

bool TestHost::is_claimed(const std::string& path) { return std::ranges::count(claimed, path) > 0; }

std::shared_ptr<void> TestHost::shared_resource(const std::string& /*key*/,
                                                const std::function<std::shared_ptr<void>()>& make) {
  return make();
}

Service* TestHost::create_service(std::string_view name, std::string_view interface) {
  return static_cast<Service*>(create(name, interface));
}

const Cell& Result::operator[](std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &ColumnInfo::name);
  if (found == columns.end()) throw std::logic_error("no column " + std::string(column));
  return get<Record>(record_output)[found - columns.begin()];
}

Harness::Harness(std::string_view type, const std::string& params_yaml, Setup setup)
    : setup_(std::move(setup)) {
  create_node(type, params_yaml);
  node_->attach(host, setup_);
  node_->start();
}

Harness::Harness(std::string_view type, const std::string& params_yaml, const Dataset& data) {
  create_node(type, params_yaml);
  dynamic_cast<Trainable&>(*node_).fit(data);
  dynamic_cast<Trainable&>(*node_).save(fitted);
  create_node(type, params_yaml);
  dynamic_cast<Trainable&>(*node_).load(fitted);
  for (const std::string& feature : data.features) setup_.input_columns.push_back({feature});
  node_->attach(host, setup_);
  node_->start();
}

void Harness::create_node(std::string_view type, const std::string& params_yaml) {
  type_ = static_cast<const NodeType*>(create(type, kNodeInterface));
  if (type_ == nullptr) throw std::logic_error("no node " + std::string(type) + " is linked into this test");
  node_ = type_->create();
  std::vector<SettingError> errors;
  const Setting params = parse_yaml(params_yaml, "params", errors);
  std::size_t known = 0;
  for (ParamBase* param : node_->declared_params()) {
    const Setting* given = params.find(param->info().name);
    known += given != nullptr ? 1 : 0;
    param->assign(given != nullptr ? *given : Setting{});
  }
  if (known != params.keys.size() || !errors.empty())
    throw std::logic_error("unknown or repeated parameter in " + params_yaml);
}

std::optional<Result> Harness::read() {
  const Value capture = dynamic_cast<SourceBase&>(*node_).read_capture({}, sample);
  if (!capture) return std::nullopt;
  if (sample.starts_clip && clip_) ++sample.clip;
  return call(std::vector<const void*>(type_->inputs.size()), capture.get());
}

Result Harness::call(const std::vector<const void*>& arguments, const void* capture) {
  if (arguments.size() != type_->inputs.size()) throw std::logic_error("give one argument per input");
  if (std::exchange(clip_, sample.clip) != sample.clip && type_->stateful) node_->reset();
  const std::vector<OutputInfo> outputs = type_->outputs(*node_);
  Result result{
      .outputs = std::vector<Value>(outputs.size()), .columns = setup_.output_columns, .verdict = verdict};
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (outputs[i].type.name == Record::kPortType) result.record_output = i;
  const Sample current = sample;
  ++sample.sequence;
  Context context{.sample = current,
                  .verdict = result.verdict,
                  .after_error = std::exchange(after_error, false),
                  .arguments = arguments.data(),
                  .capture = capture,
                  .outputs = result.outputs};
  type_->call(*node_, context);
  return result;
}

}  // namespace oreflow::testing
