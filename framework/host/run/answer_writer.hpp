// The sink behind --answers: each item's matched queries, as CSV or JSON Lines.
#pragma once

#include <string>
#include <vector>

#include "engine/events.hpp"
#include "engine/problem.hpp"
#include "experiment/experiment.hpp"
#include "run/patient_output.hpp"

namespace riffle::host {

enum class AnswerFormat { Csv, JsonLines };

class AnswerWriter : public Sink {
 public:
  /// "-" is standard output. Under [overload] each record also says whether its item was shed, and
  /// under [promise] which queries are unknown.
  AnswerWriter(const std::string& path, AnswerFormat format, const Problem& problem,
               const Experiment& experiment, const std::atomic<bool>& stop);

  /// The sink that goes on getting pauses while the answers' reader stalls.
  void keep_awake(Sink& other) { other_ = &other; }

  void on_item(const ItemRecord& item) override;
  void on_pause() override;
  /// Returns false if a stop left some unwritten.
  bool flush() { return output_.drain(); }

 private:
  std::string list(std::span<const std::int32_t> queries) const;

  AnswerFormat format_;
  bool marks_shed_;
  bool marks_unknown_;
  std::vector<std::int32_t> unknown_;
  PatientOutput output_;
  Sink* other_ = nullptr;
  std::vector<std::string> names_;  ///< escaped for the format
};

}  // namespace riffle::host
