#include "engine/call_memory.hpp"

#include "support/sha256.hpp"

namespace riffle::host {

void CallMemory::keep_in(PaidResults& results, const FilterPort& started) {
  if (started.fields() == nullptr || started.fields()->used().empty()) {
    return channel_.warn(fmt::format(
        "\"{}\" looks up no field that could identify a result, so it is not remembered",
        spec_.name));
  }
  results_ = &results;
  definition_ = port_.definition();
  key_fields_ = started.fields()->used();
}

bool CallMemory::recall(Call::Member& member) const {
  if (!is_on()) return false;
  member.key = sha256(definition_ + port_.fields()->spelled_out(key_fields_, *member.item));
  std::optional<Reply> known = results_->find(member.key);
  if (known) member.reply = std::move(*known);
  return member.remembered = known.has_value();
}

void CallMemory::keep(const Attempt& attempt, const std::vector<Reply>& replies) {
  if (!is_on()) return;
  if (attempt.fields_used > key_fields_.size()) {
    results_ = nullptr;
    return channel_.warn(fmt::format(
        "\"{}\" reads a field that it had not looked up when it started, so it is not remembered",
        spec_.name));
  }
  std::vector<PaidResults::Entry> entries;
  for (std::size_t i = 0; i < attempt.keys.size(); ++i) {
    if (!replies[i].failed()) entries.push_back({&attempt.keys[i], &replies[i]});
  }
  results_->keep(entries);
}

}  // namespace riffle::host
