// Signals that ask a run for a checkpoint.
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

#include "base/process.hpp"
#include "runner/run.hpp"

namespace paraiso::runner {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGUSR2, SIGHUP, SIGXCPU};

std::atomic<bool> wants_checkpoint = false;
std::atomic<int> stop_signal = 0;
std::atomic<unsigned> patience = 0;

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void note_stop(int signal) {
  const int earlier = stop_signal.exchange(signal == SIGUSR2 ? SIGTERM : signal);
  if (earlier == SIGINT && signal == SIGINT) end_by(SIGINT);
  if (earlier == 0 && signal == SIGINT) alarm(patience);
}

void lose_patience(int /*signal*/) {
  constexpr std::string_view kText =
      "paraiso: a 'while' is still running, so the run ends with no checkpoint\n";
  std::ignore = write(STDERR_FILENO, kText.data(), kText.size());
  end_by(stop_signal);
}

}  // namespace

void note_checkpoint_requests() {
  std::signal(SIGUSR1, [](int) { wants_checkpoint = true; });
}

bool take_checkpoint_request() { return wants_checkpoint.exchange(false); }

StopRequests::StopRequests() {
  std::signal(SIGALRM, lose_patience);
  for (const int signal : kStopSignals) {
    if (signal != SIGHUP || !base::is_ignored(signal)) std::signal(signal, note_stop);
  }
}

StopRequests::~StopRequests() {
  alarm(0);
  for (const int signal : kStopSignals) {
    if (!base::is_ignored(signal)) std::signal(signal, SIG_DFL);
  }
}

void StopRequests::set_patience(unsigned seconds) { patience = seconds; }

int StopRequests::look() {
  const int signal = stop_signal;
  if (signal != 0) alarm(0);
  return signal;
}

}  // namespace paraiso::runner
