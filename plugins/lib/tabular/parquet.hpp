#pragma once

#include <memory>

#include "byte_input.hpp"
#include "rows.hpp"

namespace riffle::tabular {

/// A struct's fields are columns with dotted names.
std::unique_ptr<Reader> open_parquet(const Source& source, ByteInput& bytes);

}  // namespace riffle::tabular
