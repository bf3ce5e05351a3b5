// The part of a log that is known before the first item: attributes, the problem and the plugins.
#pragma once

#include "run/prepared_run.hpp"
#include "store/table_file.hpp"

namespace riffle::host {

inline constexpr const char* kLogFormat = "riffle-log";
inline constexpr std::int64_t kLogFormatVersion = 1;
/// Of a log that a reader of version 1 would misunderstand.
inline constexpr std::int64_t kNewestLogFormatVersion = 2;

/// The filters, features and queries, and how they are linked. Returns /filters.
TableWriter& write_problem(TableFile& file, const Problem& problem);
void write_run_header(TableFile& file, const PreparedRun& run);

}  // namespace riffle::host
