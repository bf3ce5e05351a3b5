// An HDF5 file driver on AtomicFile: each H5Fflush is one commit, and closing drops what came after
// the last. The files are ordinary HDF5.
#pragma once

#include <hdf5.h>

namespace riffle::host::h5 {

/// For H5Pset_driver. It creates files, and opens them for writing.
hid_t atomic_driver();

}  // namespace riffle::host::h5
