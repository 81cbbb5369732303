#include "kernels/cpu.h"

#include <algorithm>

namespace lowtensor {
namespace {

InstructionSet active = widest_instruction_set();

}  // namespace

InstructionSet widest_instruction_set() {
#ifdef LOWTENSOR_WIDE_KERNELS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

InstructionSet active_instruction_set() { return active; }

void limit_instruction_set(InstructionSet limit) {
  active = std::min(limit, widest_instruction_set());
}

}  // namespace lowtensor
