// A small web server for one page, on 127.0.0.1 and a thread of its own. It refuses what other sites could
// make a browser send: requests for another host name, or from another origin.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace paraiso::pages {

struct Request {
  bool is_post = false;
  std::string target;
  std::string body;
};

struct Reply {
  unsigned status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
};

class Server {
 public:
  /// It is called on the server's thread.
  using Handler = std::function<Reply(const Request&)>;

  /// Without a port it takes the usual one, or else any, as for 0. Throws EnvironmentError on failure.
  Server(std::optional<int> port, Handler handler);
  /// Replies that are on their way get a moment to leave.
  ~Server();

  [[nodiscard]] int port() const;
  /// `/SECRET/`. It answers only below that, and the handler sees the rest.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  struct Listener;
  std::string path_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace paraiso::pages
