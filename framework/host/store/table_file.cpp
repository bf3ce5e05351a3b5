#include "store/table_file.hpp"

#include <fmt/format.h>

#include <random>

#include "support/errors.hpp"

namespace riffle::host {

namespace fs = std::filesystem;

TableFile::TableFile(const fs::path& path, int compression)
    : path_(path),
      draft_(path.parent_path() / fmt::format(".riffle-{:08x}{:08x}.draft", std::random_device()(),
                                              std::random_device()())),
      file_(h5::create_file(draft_)),
      compression_(compression) {}

TableFile::~TableFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void TableFile::commit(std::int64_t items) {
  for (TableWriter& table : tables_) {
    table.write_all();
    table.commit();
  }
  set("committed_items", items);
  flush();
}

void TableFile::flush() {
  h5::commit(file_);
  if (!draft_.empty()) publish();
}

void TableFile::publish() {
  // A link, unlike a rename, never replaces a file. Not every file system has them.
  std::error_code no_link;
  fs::create_hard_link(draft_, path_, no_link);
  if (no_link && fs::exists(path_))
    throw InputError(path_.string() + " exists already; choose another name");
  if (no_link) fs::rename(draft_, path_);
  fs::remove(std::exchange(draft_, {}));
}

}  // namespace riffle::host
