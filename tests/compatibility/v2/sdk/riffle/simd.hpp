// Vector instructions chosen at run time.
#pragma once

/// Before a function: compile it for AVX2 as well, and use that where the processor has it. AVX2
/// does not bring fused multiply-adds, so both versions round alike.
#if defined(__x86_64__) && defined(__GLIBC__)
#define RIFFLE_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define RIFFLE_VECTORISED
#endif
