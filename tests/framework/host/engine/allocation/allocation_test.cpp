// A program of its own, because it replaces operator new to count allocations.
#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "experiment/toml_reader.hpp"
#include "run/prepared_run.hpp"

namespace {
thread_local std::int64_t allocations = 0;  // The watchman may start late, and allocates once.
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace riffle::host {
namespace {

/// Watches a stretch that lies within the stream's first batch and after its first window.
struct Watch : Sink {
  void on_item(const ItemRecord& item) override {
    if (item.index == 300) before = allocations;
    if (item.index == 1000) after = allocations;
  }
  std::int64_t before = 0;
  std::int64_t after = -1;
};

TEST(Allocation, AnItemNeedsNone) {
  Registry registry({}, RIFFLE_PLUGIN_DIR);
  const Node file = parse_toml("strategy = 'na'\nworkload = { plugin = 'synthetic' }", {});
  PreparedRun run(resolve_experiment(file, {}, registry), [](const std::string&) {});
  Watch watch;
  run.execute({&watch}, false);
  EXPECT_GT(watch.before, 0);
  EXPECT_EQ(watch.after, watch.before);
}

}  // namespace
}  // namespace riffle::host
