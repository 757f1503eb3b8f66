#include "connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <oreflow/descriptor.hpp>
#include <oreflow/secret.hpp>
#include <random>

#include "access.hpp"

namespace oreflow::nats {
namespace {

constexpr int kReplicas = 3;
constexpr double kDayS = 86'400;
constexpr std::int64_t kConnectMs = 2000;
constexpr std::int64_t kWriteMs = 3000;

// The library's own words, without the place in its source that it puts first.
std::string cause_of(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* detail = nats_GetLastError(&last);
  if (status == NATS_NO_RESPONDERS) return "JetStream does not answer: it is off, or has no leader";
  if (status == NATS_TIMEOUT) return "no answer in time";
  if (detail == nullptr || last != status) return natsStatus_GetText(status);
  const std::string text = detail;
  const std::size_t place = text.starts_with('(') ? text.find("): ") : std::string::npos;
  return place == std::string::npos ? text : text.substr(place + 3);
}

void set_login(const QueueAccess& access, natsOptions* options, const auto& check) {
  if (!access.user.empty())
    check(natsOptions_SetUserInfo(options, access.user.c_str(), read_secret(access.password).c_str()));
  if (!access.token.empty()) check(natsOptions_SetToken(options, read_secret(access.token).c_str()));
  if (!access.credentials_file.empty())
    check(natsOptions_SetUserCredentialsFromFiles(options, access.credentials_file.c_str(), nullptr));
  if (access.url.starts_with("tls://")) check(natsOptions_SetSecure(options, true));
  if (!access.ca_file.empty()) check(natsOptions_LoadCATrustedCertificates(options, access.ca_file.c_str()));
  if (access.key_file.empty()) return;
  // OpenSSL would ask for it at the terminal.
  std::ifstream key(access.key_file);
  for (std::string line; std::getline(key, line);)
    if (line.starts_with("-----BEGIN ENCRYPTED") || line.starts_with("Proc-Type: 4,ENCRYPTED"))
      throw std::runtime_error(access.key_file + ": the key must not have a passphrase");
  check(natsOptions_LoadCertificatesChain(options, access.certificate_file.c_str(), access.key_file.c_str()));
}

}  // namespace

std::string_view body_of(const Message& message) {
  return {natsMsg_GetData(message.get()), static_cast<std::size_t>(natsMsg_GetDataLength(message.get()))};
}

std::string header_of(const Message& message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message.get(), name, &value) == NATS_OK ? value : "";
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

Message Inbox::next(double patience_s) {
  natsMsg* message = nullptr;
  const natsStatus status = natsSubscription_NextMsg(
      &message, subscription_.get(), std::max<std::int64_t>(1, static_cast<std::int64_t>(patience_s * 1000)));
  if (status != NATS_OK && status != NATS_TIMEOUT && status != NATS_NO_RESPONDERS)
    throw std::runtime_error(cause_of(status));
  return Message(status == NATS_OK ? message : nullptr);
}

Connection::Connection(const QueueAccess& access, double answer_s)
    : url_(access.url), answer_ms_(static_cast<std::int64_t>(answer_s * 1000)) {
  for (const std::string& file :
       {access.credentials_file, access.ca_file, access.certificate_file, access.key_file})
    if (!file.empty() && ::access(file.c_str(), R_OK) != 0) throw system_failure(file);
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options));
  options_.reset(options);
  const std::vector<std::string> urls = servers_of(access);
  std::vector<const char*> servers(urls.size());
  std::ranges::transform(urls, servers.begin(), [](const std::string& url) { return url.c_str(); });
  check(natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())));
  set_login(access, options, [this](natsStatus status) { check(status); });
  natsOptions_SetName(options, "oreflow");
  natsOptions_SetSendAsap(options, true);
  natsOptions_SetTimeout(options, kConnectMs);
  // A server that is frozen or cut off is left after three silent seconds.
  natsOptions_SetPingInterval(options, 1000);
  natsOptions_SetMaxPingsOut(options, 2);
  // By default a write to it would block for ever, and the pings with it.
  natsOptions_SetWriteDeadline(options, kWriteMs);
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetReconnectWait(options, 500);
}

void Connection::check(natsStatus status) {
  if (status == NATS_OK) return;
  forget_streams();
  throw std::runtime_error(url_ + ": " + cause_of(status));
}

natsConnection* Connection::connected() {
  // libnats gives up for good on a server that refuses the login.
  if (!connection_ || natsConnection_IsClosed(connection_.get())) {
    earlier_breaks_ = breaks() + 1;
    jetstream_.reset();
    connection_.reset();
    natsConnection* connection = nullptr;
    check(natsConnection_Connect(&connection, options_.get()));
    connection_.reset(connection);
  }
  // Otherwise it would keep what is sent now, for later.
  if (natsConnection_Status(connection_.get()) != NATS_CONN_STATUS_CONNECTED)
    throw std::runtime_error(url_ + ": the connection is lost");
  return connection_.get();
}

std::uint64_t Connection::breaks() {
  natsStatistics* counts = nullptr;
  check(natsStatistics_Create(&counts));
  const Owned<natsStatistics, natsStatistics_Destroy> owned(counts);
  std::uint64_t reconnects = 0;
  if (connection_ && natsConnection_GetStats(connection_.get(), counts) == NATS_OK)
    natsStatistics_GetCounts(counts, nullptr, nullptr, nullptr, nullptr, &reconnects);
  return earlier_breaks_ + reconnects;
}

jsCtx* Connection::jetstream() {
  natsConnection* connection = connected();
  if (!jetstream_) {
    jsOptions options{.Wait = answer_ms_};
    jsCtx* context = nullptr;
    check(natsConnection_JetStream(&context, connection, &options));
    jetstream_.reset(context);
  }
  return jetstream_.get();
}

void Connection::send(const std::string& subject, std::string_view body, const std::string& reply_to) {
  const int size = static_cast<int>(body.size());
  check(reply_to.empty() ? natsConnection_Publish(connected(), subject.c_str(), body.data(), size)
                         : natsConnection_PublishRequest(connected(), subject.c_str(), reply_to.c_str(),
                                                         body.data(), size));
}

Inbox Connection::listen(std::string subject) {
  if (subject.empty()) subject = "_INBOX." + unique_name();
  natsSubscription* subscription = nullptr;
  check(natsConnection_SubscribeSync(&subscription, connected(), subject.c_str()));
  return Inbox(subscription);
}

Connection::StreamInfo Connection::create(const StreamSpec& stream) {
  const std::string subjects = stream.subject(">");
  const char* subject = subjects.c_str();
  const std::string description = "oreflow format 1, " + unique_name();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = stream.name;
  config.Description = description.c_str();
  config.Subjects = &subject;
  config.SubjectsLen = 1;
  config.MaxAge = nanoseconds(stream.days * kDayS);
  config.MaxBytes = stream.max_bytes;
  if (stream.keeps_last_only) config.MaxMsgsPerSubject = 1;
  config.Replicas = kReplicas;
  jsStreamInfo* info = nullptr;
  jsErrCode code{};
  natsStatus status = js_AddStream(&info, jetstream(), &config, nullptr, &code);
  if (status != NATS_OK && code == JSStreamReplicasNotSupportedErr) {
    config.Replicas = 1;
    status = js_AddStream(&info, jetstream(), &config, nullptr, &code);
  }
  if (status != NATS_OK && code == JSStreamNameExistErr)
    status = js_GetStreamInfo(&info, jetstream(), stream.name, nullptr, &code);
  check(status);
  return StreamInfo(info);
}

const std::string& Connection::ensure(const StreamSpec& stream) {
  if (const auto known = identities_.find(stream.name); known != identities_.end()) return known->second;
  jsStreamInfo* found = nullptr;
  jsErrCode code{};
  const natsStatus status = js_GetStreamInfo(&found, jetstream(), stream.name, nullptr, &code);
  if (status != NATS_NOT_FOUND) check(status);
  const StreamInfo info = status == NATS_OK ? StreamInfo(found) : create(stream);
  if (info->Config->MaxBytes > 0 && info->Config->MaxBytes < stream.max_bytes) {
    info->Config->MaxBytes = stream.max_bytes;
    check(js_UpdateStream(nullptr, jetstream(), info->Config, nullptr, &code));
  }
  return identities_[stream.name] = info->Config->Description != nullptr ? info->Config->Description : "";
}

std::uint64_t Connection::store(const StreamSpec& stream, const std::string& below, std::string_view body,
                                jsPubOptions options, const std::string& run) {
  ensure(stream);
  natsMsg* made = nullptr;
  check(natsMsg_Create(&made, stream.subject(below).c_str(), nullptr, body.data(),
                       static_cast<int>(body.size())));
  const Message message(made);
  if (!run.empty()) check(natsMsgHeader_Set(made, kRunHeader, run.c_str()));
  jsPubAck* answer = nullptr;
  check(js_PublishMsg(&answer, jetstream(), made, &options, nullptr));
  return Owned<jsPubAck, jsPubAck_Destroy>(answer)->Sequence;
}

Message Connection::last(const StreamSpec& stream, const std::string& below) {
  ensure(stream);
  natsMsg* message = nullptr;
  const natsStatus status =
      js_GetLastMsg(&message, jetstream(), stream.name, stream.subject(below).c_str(), nullptr, nullptr);
  if (status != NATS_NOT_FOUND) check(status);
  return Message(message);
}

void Connection::purge(const StreamSpec& stream, const std::string& below) {
  ensure(stream);
  const std::string subject = stream.subject(below);
  jsOptions options{};
  options.Stream.Purge.Subject = subject.c_str();
  check(js_PurgeStream(jetstream(), stream.name, &options, nullptr));
}

std::string Connection::add_consumer(const StreamSpec& stream, jsConsumerConfig& config) {
  ensure(stream);
  jsConsumerInfo* info = nullptr;
  check(js_AddConsumer(&info, jetstream(), stream.name, &config, nullptr, nullptr));
  return Owned<jsConsumerInfo, jsConsumerInfo_Destroy>(info)->Name;
}

bool Connection::reaches_consumer(const StreamSpec& stream, const std::string& name) {
  jsConsumerInfo* info = nullptr;
  const natsStatus status =
      js_GetConsumerInfo(&info, jetstream(), stream.name, name.c_str(), nullptr, nullptr);
  jsConsumerInfo_Destroy(info);
  return status == NATS_OK;
}

void Connection::delete_consumer(const StreamSpec& stream, const std::string& name) {
  const natsStatus status = js_DeleteConsumer(jetstream(), stream.name, name.c_str(), nullptr, nullptr);
  if (status != NATS_NOT_FOUND) check(status);
}

}  // namespace oreflow::nats
