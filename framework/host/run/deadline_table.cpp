#include "run/deadline_table.hpp"

#include "run/run_tables.hpp"

namespace riffle::host {

template <class T, class Member>
ColumnWriter* DeadlineTable::column(Member member, const ColumnSpec& spec) {
  Column<T>& made = table_.column<T>(spec);
  writers_.emplace_back([&made, member](const DeadlineWindow& window) {
    made.add(static_cast<T>(std::invoke(member, window)));
  });
  return &made;
}

DeadlineTable::DeadlineTable(TableFile& file)
    : table_(file.add_table("/deadlines", "Each window under [overload]", 256)) {
  using std::int64_t;
  using std::uint8_t;
  using W = DeadlineWindow;
  column<int64_t>(&W::start, {"start", "Its first item"});
  column<int64_t>(&W::stop, {"stop", "The item after its last"});
  column<double>(&W::opens_at, {"opens_at", "Its start on the time column, or NaN", "s"});
  column<uint8_t>(&W::warmup, {"warmup", "1 if it was answered in full, with no deadline"});
  column<uint8_t>(&W::complete, {"complete", "0 if the run ended within it"});
  column<uint8_t>(&W::wall_clock, {"wall_clock", "1 if its times are real seconds, 0 if costs"});
  column<double>(&W::deadline, {"deadline", "The time allowed", kCostUnit});
  unmarked_times_ = {column<double>(&W::used, {"used", "The time taken", kCostUnit}),
                     column<double>(&W::overrun, {"overrun", "How late it was, or 0", kCostUnit}),
                     column<double>(&W::cost, {"cost", "The sum of its items' costs", kCostUnit})};
  column<double>(&W::shedder_seconds, {"shedder_seconds", "Wall time in the shedder", "s"})
      ->mark_measured();
  column<int64_t>(&W::answered, {"answered", "Items evaluated"});
  column<int64_t>(&W::shed, {"shed", "Items never evaluated"});
  column<int64_t>(&W::positives, {"positives", "Answered items that matched any query"});
  column<double>(&W::planned_items, {"planned_items", "Items in the shedder's last plan, or NaN"});
  column<double>(&W::planned_time,
                 {"planned_time", "The time that it expected them to take, or NaN", kCostUnit});
  column<double>(&W::recall_estimate,
                 {"recall_estimate", "The shedder's estimate of its recall, or NaN"});
  column<double>(&W::recall_low, {"recall_low", "The lower end of its 95% interval, or NaN"});
  column<double>(&W::recall_high, {"recall_high", "The upper end of its 95% interval, or NaN"});
}

void DeadlineTable::add(const DeadlineWindow& window) {
  if (window.wall_clock) mark_times_measured();
  for (const auto& write : writers_) write(window);
  table_.spill();
}

void DeadlineTable::mark_times_measured() {
  for (const ColumnWriter* times : unmarked_times_) times->mark_measured();
  unmarked_times_.clear();
}

}  // namespace riffle::host
