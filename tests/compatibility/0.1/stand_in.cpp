// What a linker saw of libriffle.so.0.1: its one exported function. It is never run.
#include <cstdlib>
#include <riffle/application.hpp>

riffle::RunTotals riffle::detail::Application::run(
    const std::function<const void*()>& /*next*/,
    const std::function<void(const ItemAnswer&)>& /*on_answer*/,
    const RunOptions& /*options*/) const {
  std::abort();
}
