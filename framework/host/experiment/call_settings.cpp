#include "experiment/call_settings.hpp"

#include <riffle/duration.hpp>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

constexpr double kDay = 86'400;

double read_seconds(const Node& given, bool may_be_zero) {
  double seconds = given.number();
  if (const auto spelled = parse_signed_duration(given.text, "s"))
    seconds = std::chrono::duration<double>(*spelled).count();
  if (seconds <= kDay && (may_be_zero ? seconds >= 0 : seconds > 0)) return seconds;
  given.refuse(R"(a duration of up to a day, such as "30s" or "250ms")");
}

}  // namespace

CallSettings read_calls(const Node& table) {
  if (!table.is(Node::Kind::Table)) table.refuse("a table, such as { batch = 32 }");
  table.allow_only({"batch", "concurrent", "rate", "timeout", "retries", "backoff", "overhead"},
                   "\"calls\"");
  CallSettings calls;
  calls.as_written = table;
  const auto count = [&](const char* key, int& value, std::int64_t min, std::int64_t max) {
    if (const Node* given = table.find(key)) value = static_cast<int>(given->as_integer(min, max));
  };
  count("batch", calls.batch, 1, limits::kInFlight);
  count("concurrent", calls.concurrent, 1, limits::kConcurrent);
  count("retries", calls.retries, 0, limits::kRetries);
  if (const Node* rate = table.find("rate")) {
    calls.rate = rate->number();
    if (!std::isfinite(calls.rate) || calls.rate < 1 / kDay)
      rate->refuse("a number of calls a second, of at least one a day");
  }
  if (const Node* timeout = table.find("timeout")) calls.timeout = read_seconds(*timeout, false);
  if (const Node* backoff = table.find("backoff")) calls.backoff = read_seconds(*backoff, true);
  if (const Node* overhead = table.find("overhead"))
    calls.overhead = overhead->as_real(0, INFINITY);
  return calls;
}

}  // namespace riffle::host
