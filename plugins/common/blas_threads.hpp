// For plugins that call BLAS or LAPACK on small matrices, where threads cost far more than they
// save and make sums depend on the machine.
#pragma once

// Weak, so each is null unless the plugin's BLAS is that one.
extern "C" {
[[gnu::weak]] void openblas_set_num_threads(int threads);
[[gnu::weak]] void MKL_Set_Num_Threads(int threads);
}

namespace riffle::common {

/// Overrides the environment, for the whole process.
inline void use_one_blas_thread() {
  if (openblas_set_num_threads != nullptr) openblas_set_num_threads(1);
  if (MKL_Set_Num_Threads != nullptr) MKL_Set_Num_Threads(1);
}

}  // namespace riffle::common
