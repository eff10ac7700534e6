#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/errors.hpp"

namespace paraiso::base {
namespace {

constexpr int kNotFound = 127;
constexpr int kPollMilliseconds = 20;

volatile std::sig_atomic_t interrupted = 0;
bool is_catching = false;

std::function<int()> executing(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  return [arguments] {
    execvp(arguments[0], arguments.data());
    return kNotFound;
  };
}

int status_of(int raw) { return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw); }

[[noreturn]] void fail_to_start() {
  throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

}  // namespace

bool catches_interrupts() { return is_catching; }

void catch_interrupts() {
  is_catching = true;
  std::signal(SIGINT, [](int) { interrupted = 1; });
}

bool is_interrupted() { return interrupted != 0; }

bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

int supervise(const std::vector<std::string>& command) {
  sigset_t awaited;
  sigset_t usual;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&awaited, signal);
  if (!is_ignored(SIGHUP)) sigaddset(&awaited, SIGHUP);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &usual);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);  // out of the way of the terminal's own Ctrl-C
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    std::signal(SIGUSR1, SIG_IGN);
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    _exit(executing(command)());
  }
  if (child < 0) fail_to_start();
  int stopper = 0;
  int status = 0;
  for (int signal = 0; waitpid(child, &status, WNOHANG) == 0;) {
    if (sigwait(&awaited, &signal) != 0 || signal == SIGCHLD) continue;
    kill(child, signal == SIGUSR1 ? SIGUSR1 : signal == SIGINT && stopper == SIGINT ? SIGTERM : SIGUSR2);
    if (signal != SIGUSR1) stopper = signal;
  }
  return stopper != 0 && status_of(status) > 128 ? 128 + stopper : status_of(status);
}

Process::Process(const std::function<int()>& work) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
  std::fflush(nullptr);
  id_ = fork();
  if (id_ == 0) {
    // A group of its own lets one signal end a compiler and its helpers.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], stream);
    const int status = [&]() noexcept { return work(); }();  // never unwind into the parent's code
    std::fflush(nullptr);
    _exit(status);
  }
  close(ends[1]);
  channel_ = ends[0];
  if (id_ < 0) {
    close(channel_);
    fail_to_start();
  }
  setpgid(id_, id_);
}

Process::Process(const std::vector<std::string>& command) : Process(executing(command)) {}

Process::~Process() {
  if (id_ > 0) {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  close(channel_);
}

bool Process::read_more(Deadline deadline) {
  std::array<char, 4096> chunk{};
  while (!ended_ && !has_passed(deadline)) {
    pollfd source{channel_, POLLIN, 0};
    if (poll(&source, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t count = read(channel_, chunk.data(), chunk.size());
    ended_ = count == 0 || (count < 0 && errno != EINTR);
    if (count <= 0) continue;
    output_.append(chunk.data(), count);
    return true;
  }
  return false;
}

std::optional<Process::Ending> Process::wait(Deadline deadline) {
  while (read_more(deadline)) {
  }
  if (!ended_) return std::nullopt;
  int status = 0;
  waitpid(std::exchange(id_, -1), &status, 0);
  return Ending{status_of(status), std::move(output_)};
}

std::optional<std::string> Process::read_line(Deadline deadline) {
  while (output_.find('\n') == std::string::npos) {
    if (!read_more(deadline)) return std::nullopt;
  }
  std::string line = output_.substr(0, output_.find('\n'));
  output_.erase(0, line.size() + 1);
  return line;
}

void Process::pause() const { kill(id_, SIGSTOP); }

void Process::resume(const std::string& line) const {
  kill(id_, SIGCONT);
  send(channel_, (line + "\n").data(), line.size() + 1, MSG_NOSIGNAL);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace paraiso::base
