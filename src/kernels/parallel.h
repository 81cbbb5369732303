// The package's one use of OpenMP, and what the core needs from its caller.
#pragma once

#include <cstddef>
#include <functional>

namespace lowtensor {

using Index = std::ptrdiff_t;

// How a long job may run. Call `poll` and `report` only outside parallel regions.
struct Execution {
  int threads = 1;
  // Throws when the user interrupts. What it throws is not a std::exception.
  std::function<void()> poll = [] {};
  // Takes the share of the job that is done, from 0 to 1.
  std::function<void(double)> report = [](double /*share*/) {};
};

enum class Schedule {
  fixed,    // each worker takes one run of tasks, so sums kept by worker are reproducible
  dynamic,  // for uneven tasks whose results do not depend on the worker
};

// How many of the requested threads can run: one in a serial build, in a forked child (where
// OpenMP would hang) or inside a parallel region.
int usable_threads(int requested);

// Calls body(task, worker) for each task in [0, count), with worker in [0, threads).
// The first exception that a task throws is thrown again here.
void parallel_for(Index count, int threads, const std::function<void(Index, int)>& body,
                  Schedule schedule = Schedule::fixed);

}  // namespace lowtensor
