// Builds a kernel for each instruction set, and picks one at run time.
//
// Write the kernel once, in an unnamed namespace, on raw pointers:
//
//   struct Scale {
//     template <int Bytes>
//     LOWTENSOR_INLINE static void run(double* x, Index n, double factor) {
//       constexpr int width = lanes<double, Bytes>;
//       Index i = 0;
//       for (Vector<double, Bytes> v; i + width <= n; i += width) {
//         load(v, x + i);
//         store(x + i, v * factor);
//       }
//       for (; i < n; ++i) x[i] *= factor;
//     }
//   };
//   dispatch<Scale>(x, n, 2.0);
//
// Whatever run() calls must be LOWTENSOR_INLINE too, or it is built for the baseline; so use no
// lambdas, Eigen or Armadillo there. Pass vectors by reference: by value they change the ABI.
// Put LOWTENSOR_UNROLL before fixed-length loops over accumulators, to keep them in registers.
#pragma once

#include <cstring>

#define LOWTENSOR_INLINE inline __attribute__((always_inline))
#define LOWTENSOR_UNROLL _Pragma("GCC unroll 16")

// MinGW does not align the stack for wide vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define LOWTENSOR_WIDE_KERNELS
#endif

namespace lowtensor {

enum class InstructionSet { baseline, avx2, avx512 };

// The widest set that this processor runs.
InstructionSet widest_instruction_set();
InstructionSet active_instruction_set();
// Uses no wider set than `limit`, so that tests can cover each variant.
void limit_instruction_set(InstructionSet limit);

template <class T, int Bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Bytes)));
};

template <class T, int Bytes>
using Vector = typename VectorOf<T, Bytes>::type;

template <class T, int Bytes>
constexpr int lanes = Bytes / static_cast<int>(sizeof(T));

template <class V, class T>
LOWTENSOR_INLINE void load(V& vector, const T* from) {
  std::memcpy(&vector, from, sizeof(V));
}

template <class V, class T>
LOWTENSOR_INLINE void store(T* to, const V& vector) {
  std::memcpy(to, &vector, sizeof(V));
}

template <class V>
LOWTENSOR_INLINE auto sum_lanes(const V& vector) {
  auto total = vector[0];
  LOWTENSOR_UNROLL
  for (unsigned lane = 1; lane < sizeof(V) / sizeof(total); ++lane) total += vector[lane];
  return total;
}

#ifdef LOWTENSOR_WIDE_KERNELS
template <class Kernel, class... Arguments>
__attribute__((target("avx2,fma"))) auto run_avx2(const Arguments&... arguments) {
  return Kernel::template run<32>(arguments...);
}

template <class Kernel, class... Arguments>
__attribute__((target("avx512f,avx2,fma"))) auto run_avx512(const Arguments&... arguments) {
  return Kernel::template run<64>(arguments...);
}
#endif

// Calls Kernel::run<Bytes>(arguments...) with the active vector size.
template <class Kernel, class... Arguments>
auto dispatch(const Arguments&... arguments) {
#ifdef LOWTENSOR_WIDE_KERNELS
  const InstructionSet active = active_instruction_set();
  if (active == InstructionSet::avx512) return run_avx512<Kernel>(arguments...);
  if (active == InstructionSet::avx2) return run_avx2<Kernel>(arguments...);
#endif
  return Kernel::template run<16>(arguments...);
}

}  // namespace lowtensor
