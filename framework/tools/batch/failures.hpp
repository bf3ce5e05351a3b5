// Which filters failed in a run. A log lacks their messages, and with `log = "windows"` their names
// too, so a batch keeps a note beside each log that has errors.
#pragma once

#include <string>
#include <vector>

#include "run/prepared_run.hpp"
#include "store/hdf5.hpp"

namespace riffle::host {

struct FilterFailures {
  std::string filter;
  std::int64_t calls = 0;
  std::int64_t errors = 0;
  std::int64_t streak = 0;  ///< the most errors in a row
  std::string message;      ///< of its first error, or of its feature's
};

struct Failures {
  std::int64_t evaluations = 0;
  std::int64_t errors = 0;
  /// Those with errors. Empty too for a log of windows that has no note.
  std::vector<FilterFailures> filters;

  /// Of a complete log. A note that tells of another attempt is passed over.
  static Failures read(hid_t log, const std::string& note);
  std::string note() const;

  std::int64_t longest_streak() const;
};

class FailureCounter : public Sink {
 public:
  void on_item(const ItemRecord& item) override;
  void add(std::size_t filter, bool failed);
  /// `filters` are their names. It adds no messages.
  Failures failures(const std::vector<std::string>& filters) const;
  /// With the messages that are among the run's warnings.
  Failures failures(const Problem& problem, const std::vector<std::string>& warnings) const;

 private:
  struct Counts {
    std::int64_t calls = 0;
    std::int64_t errors = 0;
    std::int64_t streak = 0;
    std::int64_t longest_streak = 0;
  };

  std::vector<Counts> counts_;
};

}  // namespace riffle::host
