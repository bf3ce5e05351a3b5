#include "plugin/paths.hpp"

#include <glob.h>

#include <algorithm>
#include <cstdlib>

namespace riffle::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDataRemedy =
    "`make data` gets the public data sets, as data/README.md explains";

/// A path as the folder that it starts from, which holds no wildcard, and the rest.
struct Split {
  fs::path base;
  std::string rest;
  bool public_data = false;
};

Split split(const std::string& path, const Location& where) {
  const std::string head = path.substr(0, path.find('/'));
  if (head != "~" && !head.starts_with('$')) {
    if (path.starts_with('/')) return {"/", path.substr(1)};
    return {where.source ? fs::absolute(where.source->folder) : fs::current_path(), path};
  }
  std::string variable = head == "~" ? "HOME" : head.substr(1);
  std::erase_if(variable, [](char c) { return c == '{' || c == '}'; });
  const bool public_data = variable == "RIFFLE_DATA";
  const char* folder = std::getenv(variable.c_str());
  if (folder == nullptr || *folder == '\0') {
    throw InputError(
        where, fmt::format("\"{}\" needs the environment variable {}; set it to that folder{}",
                           path, variable, public_data ? fmt::format(" ({})", kDataRemedy) : ""));
  }
  return {fs::absolute(folder), path.substr(std::min(path.size(), head.size() + 1)), public_data};
}

/// Without `.` and `..`. Links stay, since a file's name and suffix may matter to its reader.
std::string tidy(const fs::path& path) {
  if (fs::is_directory(path)) return fs::canonical(path).string();
  return (fs::canonical(path.parent_path()) / path.filename()).string();
}

[[noreturn]] void refuse_missing(const Split& path, const Location& where) {
  throw InputError(where, fmt::format("there is no file {}; {}",
                                      (path.base / path.rest).lexically_normal().string(),
                                      path.public_data ? kDataRemedy
                                                       : "correct the path (a relative one starts "
                                                         "at the file that names it)"));
}

}  // namespace

std::string resolve_path(const std::string& path, const Location& where) {
  if (path.empty() || path == "-") return path;
  const Split parts = split(path, where);
  std::error_code ignored;
  if (!fs::exists(parts.base / parts.rest, ignored)) refuse_missing(parts, where);
  return tidy(parts.base / parts.rest);
}

std::string absolute_path(const std::string& path, const Location& where) {
  const Split parts = split(path, where);
  return fs::weakly_canonical(parts.base / parts.rest).string();
}

std::vector<std::string> expand_pattern(const std::string& pattern, const Location& where) {
  if (pattern.find_first_of("*?[") == std::string::npos) return {resolve_path(pattern, where)};
  const Split parts = split(pattern, where);
  std::error_code ignored;
  if (fs::exists(parts.base / parts.rest, ignored)) return {tidy(parts.base / parts.rest)};

  std::string escaped_base;
  for (const char c : parts.base.string()) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) escaped_base += '\\';
    escaped_base += c;
  }
  glob_t found{};
  glob((fs::path(escaped_base) / parts.rest).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (files.empty()) refuse_missing(parts, where);
  for (std::string& file : files) file = tidy(file);
  std::ranges::sort(files);
  return files;
}

}  // namespace riffle::host
