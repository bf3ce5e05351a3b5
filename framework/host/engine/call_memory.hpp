// One filter's or feature's part of the results that were paid for.
#pragma once

#include "engine/call.hpp"
#include "engine/paid_results.hpp"

namespace riffle::host {

class CallMemory {
 public:
  CallMemory(const FilterPort& port, const Chargeable& spec, Channel& channel)
      : port_(port), spec_(spec), channel_(channel) {}

  /// Until then nothing is remembered. `started` is an instance that has looked up its fields.
  void keep_in(PaidResults& results, const FilterPort& started);
  bool is_on() const { return results_ != nullptr; }

  /// Gives the member its key, and its reply if that is known.
  bool recall(Call::Member& member) const;
  /// The replies that are not errors.
  void keep(const Attempt& attempt, const std::vector<Reply>& replies);

 private:
  const FilterPort& port_;
  const Chargeable& spec_;
  Channel& channel_;
  PaidResults* results_ = nullptr;
  std::string definition_;
  std::vector<int> key_fields_;
};

}  // namespace riffle::host
