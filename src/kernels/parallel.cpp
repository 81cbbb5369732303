#include "kernels/parallel.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace lowtensor {

#ifdef _OPENMP
namespace {

const auto process_at_load = getpid();

void run_team(Index count, int workers, const std::function<void(Index, int)>& body,
              Schedule schedule) {
  std::atomic<Index> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
#pragma omp parallel num_threads(workers)
  {
    const int worker = omp_get_thread_num();
    const int team = omp_get_num_threads();
    try {
      if (schedule == Schedule::dynamic) {
        for (Index task = next++; task < count && !failed; task = next++) body(task, worker);
      } else {
        const Index end = count * (worker + 1) / team;
        for (Index task = count * worker / team; task < end && !failed; ++task) body(task, worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace
#endif

int usable_threads([[maybe_unused]] int requested) {
#ifdef _OPENMP
  if (requested > 1 && omp_in_parallel() == 0 && getpid() == process_at_load) {
    return std::min(requested, omp_get_thread_limit());
  }
#endif
  return 1;
}

void parallel_for(Index count, [[maybe_unused]] int threads,
                  const std::function<void(Index, int)>& body, [[maybe_unused]] Schedule schedule) {
#ifdef _OPENMP
  const int workers = usable_threads(static_cast<int>(std::min<Index>(threads, count)));
  if (workers > 1) {
    run_team(count, workers, body, schedule);
    return;
  }
#endif
  for (Index task = 0; task < count; ++task) body(task, 0);
}

}  // namespace lowtensor
