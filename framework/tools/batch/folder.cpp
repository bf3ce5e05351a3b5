#include "batch/folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "support/descriptor.hpp"
#include "support/errors.hpp"

namespace riffle::host {

namespace fs = std::filesystem;

namespace {

std::string unique_word() {
  std::random_device entropy;
  return fmt::format("{:08x}", entropy());
}

/// The run's id that ends the file's name, before any suffix; empty if there is none.
std::string id_in(const fs::path& file) {
  std::string id = file.filename().string();
  id = id.substr(0, id.find('.'));
  id = id.substr(id.rfind('_') + 1);
  const bool hexadecimal = id.find_first_not_of("0123456789abcdef") == std::string::npos;
  return hexadecimal && id.size() == kIdDigits ? id : "";
}

std::vector<fs::path> files_of_runs(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (!id_in(entry.path()).empty()) files.push_back(entry.path());
  }
  return files;
}

[[noreturn]] void fail_to_write(const fs::path& path) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

/// The contents reach the disk before the name does, so even a power cut leaves no half file.
void rename_when_stored(const fs::path& from, const fs::path& to) {
  const Descriptor file(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  if (file < 0 || fdatasync(file) != 0 || std::rename(from.c_str(), to.c_str()) != 0)
    fail_to_write(to);
}

}  // namespace

void BatchFolder::check_usable() const {
  const auto refusal = [&](const std::string& fault) {
    return InputError(fmt::format("{} {}; name a new folder with -o", root_.string(), fault));
  };
  std::error_code ignored;
  if (!fs::exists(root_, ignored)) return;
  if (!fs::is_directory(root_)) throw refusal("is not a folder");
  if (fs::exists(manifest())) {
    if (read_file(manifest()).find("\"riffle-batch\"") != std::string::npos) return;
    throw refusal("has a batch.json that is not Riffle's");
  }
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(root_, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() != ".h5" || !id_in(entry.path()).empty()) continue;
    throw refusal(fmt::format("holds {}, which would be taken for a result of this batch",
                              entry.path().lexically_relative(root_).string()));
  }
}

void BatchFolder::create() const {
  for (const char* part : {"runs", "failed", "partial"}) {
    std::error_code error;
    fs::create_directories(root_ / part, error);
    if (!error && access((root_ / part).c_str(), W_OK) == 0) continue;
    throw InputError(fmt::format("{} cannot be written ({}); choose another place", root_.string(),
                                 error ? error.message() : std::strerror(errno)));
  }
}

fs::path BatchFolder::new_partial_log(const std::string& name) const {
  for (const fs::path& file : files_of_runs(partial_folder())) {
    if (id_in(file) == id_in(name)) fs::remove(file);
  }
  return partial_folder() / fmt::format("{}.{}.partial", name, unique_word());
}

void BatchFolder::publish(const Path& partial, const std::string& name,
                          const std::string& note) const {
  const Path note_file = error_note(id_in(name));
  if (!note.empty()) {
    fs::create_directories(note_file.parent_path());
    replace_file(note_file, note);
  }
  fs::remove(failure(id_in(name)));
  // If the run dies between these two steps, the next batch brings the earlier log back.
  if (fs::exists(log(name))) set_aside(name);
  rename_when_stored(partial, log(name));
  if (note.empty()) fs::remove(note_file);
}

std::string BatchFolder::stamp(const std::string& name) const {
  std::error_code absent;
  const fs::file_time_type written = fs::last_write_time(log(name), absent);
  return absent ? "" : std::to_string(written.time_since_epoch().count());
}

std::set<std::string> BatchFolder::log_names() const {
  std::set<std::string> names;
  for (const fs::path& file : files_of_runs(root_ / "runs")) {
    if (file.extension() == ".h5") names.insert(file.stem());
  }
  return names;
}

void BatchFolder::set_aside(const std::string& name) const {
  fs::create_directories(stale_folder());
  fs::rename(log(name), stale_log(name));
}

bool BatchFolder::restore(const std::string& name) const {
  std::error_code absent;
  fs::rename(stale_log(name), log(name), absent);
  return !absent;
}

void BatchFolder::keep_only_attempts_of(const std::set<std::string>& ids) const {
  for (const Path& folder : {root_ / "failed", partial_folder()}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string id = id_in(entry.path());
      const bool cut_short = entry.path().extension() == ".draft";
      if (cut_short || (!id.empty() && !ids.contains(id))) fs::remove(entry.path());
    }
  }
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void replace_file(const fs::path& path, const std::string& contents) {
  const fs::path draft = path.parent_path() / fmt::format(".{}.draft", unique_word());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    const int cause = errno;
    std::remove(draft.c_str());
    errno = cause;
    fail_to_write(path);
  }
  rename_when_stored(draft, path);
}

}  // namespace riffle::host
