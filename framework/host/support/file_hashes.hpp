// Hashes of files, remembered for as long as the files stay unchanged.
#pragma once

#include <filesystem>
#include <string>

namespace riffle::host {

/// As sha256_of_file, but it reads the file again only if its size, times or inode have changed.
std::string remembered_sha256(const std::filesystem::path& path);

/// The file's hash and what it was taken from, as a line for another process's adopt_hash_records.
std::string hash_record(const std::filesystem::path& path);
/// Passes over lines that it does not understand.
void adopt_hash_records(const std::string& records);

}  // namespace riffle::host
