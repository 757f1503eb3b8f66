#include "web/listener.hpp"

#include <fcntl.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <oreflow/errors.hpp>
#include <set>
#include <thread>

namespace oreflow::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using boost::system::error_code;
using Tcp = asio::ip::tcp;
using Clock = std::chrono::steady_clock;

constexpr auto kHeadPatience = 30s;  // which is also how long an idle connection stays
constexpr auto kBodyPatience = 120s;
constexpr auto kWritePatience = 120s;
constexpr auto kLinger = 2s;
constexpr std::size_t kReadBytes = 16 << 10;
constexpr int kSendBufferBytes = 128 << 10;  // or the kernel would keep megabytes for a stalled browser
constexpr std::size_t kQuickWorkers = 24;
constexpr std::size_t kSlowWorkers = 4;
constexpr int kMaxSlowWaiting = 32;
constexpr std::size_t kLargeBytes = 2 << 20;
constexpr std::size_t kMaxUnsentBytes = 256 << 20;  // past it, large responses are refused

// Lines and training run as child processes, which must not keep a socket open.
void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

asio::ssl::context tls_context(const Listener::Options& options) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_default_passwd_cb(context.native_handle(), [](char*, int, int, void*) { return 0; });
  error_code error;
  if (context.use_certificate_chain_file(options.certificate, error))
    throw std::runtime_error("cannot read a PEM certificate from " + options.certificate);
  if (context.use_private_key_file(options.key, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context.native_handle()) != 1)
    throw std::runtime_error("cannot read the certificate's unencrypted PEM key from " + options.key);
  return context;
}

}  // namespace

struct Listener::Server {
  void accept();
  bool make_room();

  std::map<std::string, std::string> headers;
  Handler handler;
  std::optional<asio::ssl::context> tls;
  std::set<Connection*> open;
  std::size_t unsent_bytes = 0;
  std::atomic<int> slow_waiting{0};
  asio::io_context io{1};
  Tcp::acceptor acceptor{io};
  Tcp::endpoint endpoint;
  asio::steady_timer pause{io};
  asio::thread_pool quick_workers{kQuickWorkers};
  asio::thread_pool slow_workers{kSlowWorkers};
  std::thread thread;
};

// At any moment either the server's thread or one worker has it.
class Listener::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Server& server, Tcp::socket socket)
      : server_(server), socket_(std::move(socket)), deadline_(server.io) {
    error_code ignored;
    close_on_exec(socket_.native_handle());
    socket_.set_option(Tcp::no_delay(true), ignored);
    socket_.set_option(Tcp::socket::send_buffer_size(kSendBufferBytes), ignored);
    peer_address_ = socket_.remote_endpoint(ignored).address().to_string();
    own_address_ = socket_.local_endpoint(ignored).address().to_string();
    server_.open.insert(this);
  }
  ~Connection() { server_.open.erase(this); }

  void start() {
    if (!server_.tls) return next_request();
    wait_for_client(kHeadPatience);
    tls_.emplace(socket_, *server_.tls);
    tls_->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](error_code error) {
      if (!error) self->next_request();
    });
  }

  void close() {
    error_code ignored;
    socket_.close(ignored);
    server_.open.erase(this);
  }

  // The far future while a worker has it.
  Clock::time_point waiting_since() const { return waiting_since_; }

 private:
  // One type for every read and write, so that Asio's templates are made once.
  using Done = std::function<void(error_code, std::size_t)>;
  using Step = void (Connection::*)();

  void wait_for_client(Clock::duration patience) {
    waiting_since_ = Clock::now();
    deadline_.expires_after(patience);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void read_more(Step next) {
    const Done done = [self = shared_from_this(), next](error_code error, std::size_t bytes) {
      self->buffer_.commit(bytes);
      if (!error) (*self.*next)();
    };
    if (tls_) return tls_->async_read_some(buffer_.prepare(kReadBytes), done);
    socket_.async_read_some(buffer_.prepare(kReadBytes), done);
  }

  void next_request() {
    parser_.emplace();
    parser_->header_limit(kMaxHeadBytes);
    parser_->body_limit(UINT64_MAX);  // until the admission sets one
    request_ = {.peer_address = peer_address_, .own_address = own_address_};
    admission_ = {};
    wait_for_client(kHeadPatience);
    parse();
  }

  void parse() {
    error_code error = http::error::need_more;
    while (buffer_.size() > 0) {
      buffer_.consume(parser_->put(buffer_.data(), error));
      if (error) break;
      if (!admission_.respond) return work(server_.quick_workers, &Connection::admit);
      if (parser_->is_done()) return dispatch();
    }
    if (error == http::error::body_limit) return refuse(too_large());
    if (error == http::error::header_limit || buffer_.size() > kMaxHeadBytes)
      return refuse({431, "the request's head is too long"});
    if (error && error != http::error::need_more) return refuse({400, "not HTTP: " + error.message()});
    read_more(&Connection::parse);
  }

  Refusal too_large() const {
    return {413, "the request is past the limit of " + std::to_string(admission_.max_body_bytes) + " bytes"};
  }

  // Does `task` on a worker, then the step that it names on the server's thread.
  void work(asio::thread_pool& workers, Step (Connection::*task)()) {
    waiting_since_ = Clock::time_point::max();
    deadline_.cancel();
    asio::post(workers, [self = shared_from_this(), task]() mutable {
      Step next = &Connection::write;
      try {
        next = (*self.*task)();
      } catch (const Refusal& refusal) {
        self->response_ = self->server_.handler.refuse(refusal);
      } catch (...) {
        self->response_ = self->server_.handler.refuse({500, current_error()});
      }
      asio::io_context& io = self->server_.io;
      asio::post(io, [self = std::move(self), next] { (*self.*next)(); });
    });
  }

  Step admit() {
    const auto& head = parser_->get();
    request_.method = std::string(head.method_string());
    request_.read_target({head.target().data(), head.target().size()});
    for (const auto& field : head) {
      std::string& value = request_.headers[lower_case(std::string(field.name_string()))];
      value.append(value.empty() ? "" : ", ").append(field.value().data(), field.value().size());
    }
    admission_ = server_.handler.admit(request_);
    if (parser_->content_length().value_or(0) > admission_.max_body_bytes) throw too_large();
    if (!parser_->is_done()) return &Connection::read_body;
    return admission_.slow ? &Connection::dispatch : respond();
  }

  void read_body() {
    parser_->body_limit(admission_.max_body_bytes);
    wait_for_client(kBodyPatience);
    parse();
  }

  void dispatch() {
    if (!admission_.slow) return work(server_.quick_workers, &Connection::respond);
    if (server_.slow_waiting >= kMaxSlowWaiting) return refuse({503, "the server is busy: try again"});
    ++server_.slow_waiting;
    work(server_.slow_workers, &Connection::respond);
  }

  Step respond() {
    if (admission_.slow) --server_.slow_waiting;
    request_.body = std::move(parser_->get().body());
    response_ = admission_.respond(request_);
    return &Connection::write;
  }

  void refuse(const Refusal& refusal) {
    response_ = server_.handler.refuse(refusal);
    write();
  }

  void write() {
    if (response_.body.size() > kLargeBytes && server_.unsent_bytes > kMaxUnsentBytes)
      response_ = server_.handler.refuse({503, "too many downloads are under way: try again"});
    // After a body that was not read, what follows is no request.
    const bool keep_alive = parser_->is_done() && parser_->keep_alive();
    response_.headers.insert(server_.headers.begin(), server_.headers.end());
    if (!response_.content_type.empty()) response_.headers["Content-Type"] = response_.content_type;
    if (response_.status != 204 && response_.status != 304)
      response_.headers["Content-Length"] = std::to_string(response_.body.size());
    response_.headers["Connection"] = keep_alive ? "keep-alive" : "close";
    head_ = "HTTP/1.1 " + std::to_string(response_.status) + " " +
            std::string(http::obsolete_reason(http::int_to_status(response_.status))) + "\r\n";
    for (auto& [name, value] : response_.headers) {
      std::erase_if(value, [](unsigned char byte) { return byte < ' '; });
      head_.append(name).append(": ").append(value).append("\r\n");
    }
    head_ += "\r\n";
    if (request_.method == "HEAD") response_.body.clear();

    server_.unsent_bytes += response_.body.size();
    wait_for_client(kWritePatience);
    const std::array<asio::const_buffer, 2> parts{asio::buffer(head_), asio::buffer(response_.body)};
    const Done done = [self = shared_from_this(), keep_alive](error_code error, std::size_t /*bytes*/) {
      self->server_.unsent_bytes -= self->response_.body.size();
      std::string().swap(self->response_.body);
      if (error) return;
      if (keep_alive) return self->next_request();
      self->socket_.shutdown(Tcp::socket::shutdown_send, error);
      self->wait_for_client(kLinger);
      self->discard();
    };
    if (tls_) return asio::async_write(*tls_, parts, done);
    asio::async_write(socket_, parts, done);
  }

  // Closing with bytes unread would reset the connection before the client has seen the response.
  void discard() {
    buffer_.clear();
    read_more(&Connection::discard);
  }

  Server& server_;
  Tcp::socket socket_;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  asio::steady_timer deadline_;
  Clock::time_point waiting_since_;
  std::string peer_address_;
  std::string own_address_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  Request request_;
  Admission admission_;
  Response response_;
  std::string head_;
};

bool Listener::Server::make_room() {
  if (open.size() < kMaxConnections) return true;
  Connection* longest = *std::ranges::min_element(open, {}, &Connection::waiting_since);
  if (longest->waiting_since() == Clock::time_point::max()) return false;
  longest->close();
  return true;
}

void Listener::Server::accept() {
  acceptor.async_accept([this](error_code error, Tcp::socket socket) {
    if (error) {  // out of descriptors, most likely
      pause.expires_after(100ms);
      return pause.async_wait([this](error_code /*cancelled*/) { accept(); });
    }
    if (make_room()) std::make_shared<Connection>(*this, std::move(socket))->start();
    accept();
  });
}

Listener::Listener(const Options& options) : server_(std::make_unique<Server>()) {
  server_->headers = options.headers;
  if (!options.certificate.empty()) server_->tls = tls_context(options);
  const std::string port = std::to_string(options.port);
  try {
    const auto found = Tcp::resolver(server_->io).resolve(options.host, port, Tcp::resolver::numeric_service);
    server_->acceptor = Tcp::acceptor(server_->io, found.begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot listen on " + options.host + ":" + port + ": " + error.code().message());
  }
  close_on_exec(server_->acceptor.native_handle());
  server_->endpoint = server_->acceptor.local_endpoint();
}

Listener::~Listener() {
  server_->io.stop();
  if (server_->thread.joinable()) server_->thread.join();
  for (asio::thread_pool* workers : {&server_->quick_workers, &server_->slow_workers}) workers->stop();
  for (asio::thread_pool* workers : {&server_->quick_workers, &server_->slow_workers}) workers->join();
}

int Listener::port() const { return server_->endpoint.port(); }

bool Listener::on_loopback() const { return server_->endpoint.address().is_loopback(); }

void Listener::serve(Handler handler) {
  server_->handler = std::move(handler);
  server_->accept();
  server_->thread = std::thread([this] {
    while (!server_->io.stopped()) {
      try {
        server_->io.run();
      } catch (const std::bad_alloc&) {  // which costs that connection, and not the plant
      }
    }
  });
}

}  // namespace oreflow::web
