#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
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
#include <thread>
#include <utility>

#include "base/errors.hpp"

namespace paraiso::base {
namespace {

constexpr int kNotFound = 127;
constexpr int kLastOwnStatus = 4;
constexpr std::initializer_list<int> kStreams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
constexpr std::string_view kStatusMark = "paraiso: the ranks end with status ";
constexpr int kPollMilliseconds = 20;

volatile std::sig_atomic_t interrupted = 0;
bool is_catching = false;
bool are_forks_forbidden = false;

/// The child ends with its parent. A group of its own lets one signal end a compiler and its helpers, and is
/// out of the way of the terminal's Ctrl-C.
void become_child(int death_signal, int channel, std::initializer_list<int> streams) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, death_signal);
  for (const int stream : streams) dup2(channel, stream);
}

/// It does not fork, since a copy of the memory would harm what MPI has pinned for its network. posix_spawn
/// could not tie the child to its parent's death.
pid_t spawn(const std::vector<std::string>& command, const std::function<void()>& prepare) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  // NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions): `prepare` makes only system calls
  const pid_t child = vfork();
  if (child != 0) return child;
  prepare();
  execvp(arguments[0], arguments.data());
  _exit(kNotFound);
  // NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions)
}

int status_of(int raw) { return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw); }

[[noreturn]] void fail_to_start() {
  throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

/// Passes each line on, but for one that tells the status.
std::optional<int> relay_complaints(int channel) {
  std::optional<int> status;
  std::string line;
  for (char letter = 0; read(channel, &letter, 1) == 1;) {
    line += letter;
    if (letter != '\n') continue;
    const std::size_t mark = line.find(kStatusMark);
    if (mark != std::string::npos) status = std::atoi(&line[mark + kStatusMark.size()]);
    std::fputs(std::exchange(line, {}).substr(0, mark).c_str(), stderr);
  }
  std::fputs(line.c_str(), stderr);
  return status;
}

std::array<int, 2> open_channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
  std::fflush(nullptr);
  return ends;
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
  const std::array<int, 2> ends = open_channel();
  const pid_t child = spawn(command, [&] {
    become_child(SIGTERM, ends[1], {STDIN_FILENO, STDERR_FILENO});
    sigprocmask(SIG_SETMASK, &usual, nullptr);
  });
  if (child < 0) fail_to_start();
  std::optional<int> told;
  std::thread relay([&] { told = relay_complaints(ends[0]); });
  int stopper = 0;
  int status = 0;
  for (int signal = 0; waitpid(child, &status, WNOHANG) == 0;) {
    if (sigwait(&awaited, &signal) != 0 || signal == SIGCHLD) continue;
    if (signal == SIGINT && stopper == SIGINT) kill(child, SIGTERM);
    const std::string order = fmt::format("{}\n", signal == SIGUSR1 ? SIGUSR1 : SIGTERM);
    send(ends[0], order.data(), order.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (signal != SIGUSR1) stopper = signal;
  }
  shutdown(ends[0], SHUT_RD);
  relay.join();
  status = told.value_or(status_of(status));
  // Launchers differ in what they make of a rank that a signal has ended.
  return stopper != 0 && status > kLastOwnStatus ? 128 + stopper : status;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void obey_supervisor() {
  std::thread([] {
    std::array<char, 1> letter{};
    for (std::string line; read(STDIN_FILENO, letter.data(), 1) == 1;) {
      line += letter[0];
      if (line.ends_with('\n')) kill(getpid(), std::stoi(std::exchange(line, {})));
    }
  }).detach();
}

void tell_supervisor(int status) { fmt::print(stderr, "{}{}\n", kStatusMark, status); }

void forbid_forks() { are_forks_forbidden = true; }

bool may_fork() { return !are_forks_forbidden; }

Process::Process(const std::function<int()>& work) {
  if (!may_fork()) throw InternalError("a rank must not fork");
  const std::array<int, 2> ends = open_channel();
  id_ = fork();
  if (id_ == 0) {
    become_child(SIGKILL, ends[1], kStreams);
    const int status = [&]() noexcept { return work(); }();  // never unwind into the parent's code
    std::fflush(nullptr);
    _exit(status);
  }
  adopt(ends);
}

Process::Process(const std::vector<std::string>& command) {
  const std::array<int, 2> ends = open_channel();
  id_ = spawn(command, [&] { become_child(SIGKILL, ends[1], kStreams); });
  adopt(ends);
}

void Process::adopt(const std::array<int, 2>& ends) {
  close(ends[1]);
  channel_ = ends[0];
  if (id_ < 0) {
    close(channel_);
    fail_to_start();
  }
  setpgid(id_, id_);
}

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
