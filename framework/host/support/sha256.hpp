#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace riffle::host {

/// In hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes);
/// Of its first `bytes`, or of all if it has fewer.
std::string sha256_of_file(const std::filesystem::path& path, std::int64_t bytes = INT64_MAX);

}  // namespace riffle::host
