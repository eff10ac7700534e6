// What solvers use of OpenMP, on plain threads. ThreadSanitizer cannot see how libgomp's threads meet.
#include <mutex>
#include <thread>
#include <vector>

namespace {

thread_local int own_number = 0;
std::mutex critical;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libgomp's names
extern "C" {

void GOMP_parallel(void (*work)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  std::vector<std::jthread> team;
  for (int number = 1; number < static_cast<int>(threads); ++number) {
    team.emplace_back([=] {
      own_number = number;
      work(data);
    });
  }
  work(data);
}

int omp_get_thread_num() { return own_number; }
int omp_get_place_num() { return -1; }
int omp_in_parallel() { return 0; }
void GOMP_critical_start() { critical.lock(); }
void GOMP_critical_end() { critical.unlock(); }
}
// NOLINTEND(readability-identifier-naming)
