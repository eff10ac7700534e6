#include "pages/server.hpp"

#include <fmt/format.h>

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>
#include <random>
#include <thread>

#include "base/errors.hpp"

namespace paraiso::pages {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using HttpRequest = http::request<http::string_body>;
using namespace std::chrono_literals;

constexpr int kUsualPort = 8347;
/// Past this the oldest is dropped, so stalled ones cost little and keep nobody out.
constexpr std::size_t kMostConnections = 32;
constexpr std::size_t kLongestBody = 1024;
constexpr auto kLastWords = 300ms;

bool is_from_own_page(const HttpRequest& request) {
  const std::string host(request[http::field::host]);
  // A tunnel may change the port.
  const std::size_t end = host.find_last_not_of("0123456789");
  const std::string name = end != std::string::npos && host[end] == ':' ? host.substr(0, end) : host;
  if (name != "127.0.0.1" && name != "localhost" && name != "[::1]") return false;
  if (request.count(http::field::origin) > 0 && request[http::field::origin] != "http://" + host)
    return false;
  const auto site = request["Sec-Fetch-Site"];
  const bool follows_link = request["Sec-Fetch-Dest"] == "document" && request.target().ends_with('/');
  return site.empty() || site == "same-origin" || site == "none" || follows_link;
}

/// Other users of the machine can reach the port, so the page lies under a name that they cannot guess.
std::string secret_path() {
  std::random_device dice;
  return fmt::format("/{:08x}{:08x}{:08x}{:08x}/", dice(), dice(), dice(), dice());
}

/// Its time does not tell how much of a guess is right.
bool knows(const std::string& secret, const std::string& target) {
  unsigned difference = target.size() < secret.size() ? 1 : 0;
  for (std::size_t each = 0; each < std::min(secret.size(), target.size()); ++each)
    difference |= static_cast<unsigned char>(secret[each] ^ target[each]);
  return difference == 0;
}

Server::Handler behind(const std::string& secret, Server::Handler handler) {
  return [secret, handler = std::move(handler)](Request request) {
    if (!knows(secret, request.target))
      return Reply{403, "open the whole address that the run has printed\n"};
    request.target.erase(0, secret.size() - 1);
    return handler(request);
  };
}

Reply reply_to(const HttpRequest& request, const Server::Handler& handler) {
  if (!is_from_own_page(request))
    return {403, "this view answers only its own page, at 127.0.0.1 or localhost\n"};
  const bool is_post = request.method() == http::verb::post;
  if (!is_post && request.method() != http::verb::get) return {405, "this view takes only GET and POST\n"};
  // No other site can send this type without first asking leave.
  if (is_post && request[http::field::content_type] != "application/json")
    return {415, "an order has the type application/json\n"};
  return handler({is_post, std::string(request.target()), request.body()});
}

}  // namespace

struct Connection : std::enable_shared_from_this<Connection> {
  Connection(tcp::socket accepted, const Server::Handler& answer, std::atomic<int>& unsent)
      : socket(std::move(accepted)), handler(answer), writing(unsent) {}

  void read() {
    parser.emplace().body_limit(kLongestBody);
    http::async_read(socket, buffer, *parser, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->write();
    });
  }

  void write() {
    ++writing;
    Reply reply = reply_to(parser->get(), handler);
    response = {http::int_to_status(reply.status), parser->get().version(), std::move(reply.body)};
    response.set(http::field::content_type, reply.type);
    response.set(http::field::cache_control, "no-store");
    response.set("Referrer-Policy", "same-origin");
    response.set("X-Content-Type-Options", "nosniff");
    response.set("Content-Security-Policy",
                 "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
                 "connect-src 'self'; frame-ancestors 'none'");
    response.keep_alive(parser->get().keep_alive());
    response.prepare_payload();
    http::async_write(socket, response, [self = shared_from_this()](error_code error, std::size_t) {
      --self->writing;
      if (!error && self->response.keep_alive()) self->read();
    });
  }

  tcp::socket socket;
  const Server::Handler& handler;
  std::atomic<int>& writing;
  boost::beast::flat_buffer buffer;
  std::optional<http::request_parser<http::string_body>> parser;
  http::response<http::string_body> response;
};

struct Server::Listener {
  error_code listen(int wanted) {
    error_code error;
    acceptor = tcp::acceptor(context, tcp::v4());
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind({asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(wanted)}, error);
    if (!error) acceptor.listen(tcp::acceptor::max_listen_connections, error);
    if (!error) port = acceptor.local_endpoint().port();
    return error;
  }

  void accept() {
    acceptor.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {
        // Without a pause, a lack of descriptors would keep a core busy.
        pause.expires_after(100ms);
        return pause.async_wait([this](error_code) { accept(); });
      }
      std::erase_if(connections, [](const auto& each) { return each.expired(); });
      if (connections.size() == kMostConnections) {
        connections.front().lock()->socket.close(error);
        connections.pop_front();
      }
      socket.set_option(tcp::no_delay(true), error);
      const auto connection = std::make_shared<Connection>(std::move(socket), handler, writing);
      connections.push_back(connection);
      connection->read();
      accept();
    });
  }

  Handler handler;
  std::atomic<int> writing = 0;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
  std::deque<std::weak_ptr<Connection>> connections;
  int port = 0;
  std::thread thread;
};

Server::Server(std::optional<int> port, Handler handler)
    : path_(secret_path()), listener_(std::make_unique<Listener>()) {
  listener_->handler = behind(path_, std::move(handler));
  error_code error = listener_->listen(port.value_or(kUsualPort));
  if (error && !port) error = listener_->listen(0);
  if (error)
    throw EnvironmentError(fmt::format("the view cannot listen on 127.0.0.1:{}: {}; see --port",
                                       port.value_or(0), error.message()));
  listener_->accept();
  listener_->thread = std::thread([this] { listener_->context.run(); });
}

Server::~Server() {
  for (auto waited = 0ms; listener_->writing > 0 && waited < kLastWords; waited += 10ms)
    std::this_thread::sleep_for(10ms);
  listener_->context.stop();
  listener_->thread.join();
}

int Server::port() const { return listener_->port; }

}  // namespace paraiso::pages
