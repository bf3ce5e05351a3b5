// The JSON files of a batch's folder, and the keeping of the folder in step with them.
#pragma once

#include "batch/folder.hpp"
#include "batch/locks.hpp"
#include "batch/plan.hpp"

namespace riffle::host {

/// The folders in which the batch's experiment has been, as far as batch.json tells.
std::set<std::filesystem::path> read_homes(const BatchFolder& folder);

/// Makes the folder hold this plan's logs and no others: it sets the rest aside, with a warning,
/// and brings back those that count again. If another batch is at work there, it joins one with the
/// same cells and refuses any other.
void adopt_folder(const BatchFolder& folder, FolderLocks& locks, const Plan& plan,
                  const std::filesystem::path& experiment, const WarningHandler& warn);

void record_failure(const BatchFolder& folder, const Plan& plan, const Plan::Run& run,
                    const std::string& error);

}  // namespace riffle::host
