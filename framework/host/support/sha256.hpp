#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace riffle::host {

/// In hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace riffle::host
