#include "engine/overload_schedule.hpp"

#include <algorithm>
#include <limits>

namespace riffle::host {
namespace {

/// Rounding in a sum of costs neither admits another item nor makes a window late.
constexpr double kRounding = 1e-9;

/// Adds its own lifetime to a sum.
class Stopwatch : boost::noncopyable {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  ~Stopwatch() { seconds_ += seconds_since(start_); }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

OverloadSchedule::OverloadSchedule(const OverloadSettings& settings, Books& books, Engine& engine,
                                   std::vector<int> visible_columns, Instance* shedder)
    : Schedule(engine),
      settings_(settings),
      books_(books),
      visible_(std::move(visible_columns)),
      cutter_(settings, books.stream, books.channel.warn),
      shedder_(shedder) {
  window_.size = sizeof window_;
  window_.flags = settings.finish ? RIFFLE_WINDOW_FINISHES : 0;
  window_.deadline = settings.deadline;
  window_.text_field = RIFFLE_NONE;
  if (settings.text) {
    const int column = books.stream.columns().find(settings.text->text);
    window_.text_field =
        static_cast<std::int32_t>(std::ranges::find(visible_, column) - visible_.begin());
  }
  settle_clock();
  if (shedder == nullptr) return;
  if (books.state.in_flight > 1 && !shedder->use().plugin->declares(RIFFLE_INTERLEAVES))
    refuse_in_flight(*shedder);
  hooks_ = shedder->functions<riffle_shedder_functions>();
  offer_window_service();
  strategy_services_.emplace(*shedder, books, visible_);
  shedder->call(hooks_.check);
}

// ---- The shedder's side

void OverloadSchedule::offer_window_service() {
  service_.size = sizeof service_;
  service_.context = this;
  service_.window = &window_;
  service_.time_used = [](void* context) {
    return static_cast<OverloadSchedule*>(context)->time_used();
  };
  service_.read = [](void* context, std::int32_t position, std::int32_t field,
                     riffle_value* value) {
    auto& self = *static_cast<OverloadSchedule*>(context);
    self.shedder_->serve([&] { *value = self.read(position, field); });
  };
  service_.plan = [](void* context, double items, double time) {
    auto& self = *static_cast<OverloadSchedule*>(context);
    self.report_.planned_items = items;
    self.report_.planned_time = time;
    self.shedder_->serve([&] { self.log_plan(items, time); });
  };
  service_.estimate_recall = [](void* context, double recall, double low, double high) {
    DeadlineWindow& report = static_cast<OverloadSchedule*>(context)->report_;
    report.recall_estimate = recall;
    report.recall_low = low;
    report.recall_high = high;
  };
  shedder_->offer(RIFFLE_WINDOW_SERVICE, &service_);
}

riffle_value OverloadSchedule::read(int position, int field) const {
  if (position < 0 || position >= window_.item_count || field < 0 || field >= std::ssize(visible_))
    throw std::invalid_argument("it read a field that it did not find, or outside the window");
  return books_.stream.columns().read(visible_[field], backlog_.items[position]);
}

void OverloadSchedule::log_plan(double items, double time) {
  planned_ = true;
  books_.channel.add_decision(
      {window_.first_item, shedder_->index(), "plan", RIFFLE_NONE, time, window_.deadline, items});
}

template <class Function, class... Arguments>
auto OverloadSchedule::call_shedder(Function hook, Arguments... arguments) {
  using Returned = decltype(hook(nullptr, arguments...));
  if (hook == nullptr) return Returned();
  const Stopwatch watch(report_.shedder_seconds);
  return shedder_->call(hook, arguments...);
}

// ---- The clock

/// Whether a plugin reports its cost is known only once it has run.
void OverloadSchedule::settle_clock() {
  using enum OverloadSettings::Clock;
  window_.flags &= ~std::uint32_t{RIFFLE_WINDOW_WALL_CLOCK};
  if (settings_.clock == Wall ||
      (settings_.clock == Auto && books_.evaluator.till().costs_are_seconds()))
    window_.flags |= RIFFLE_WINDOW_WALL_CLOCK;
}

double OverloadSchedule::time_used() const {
  if (began_ == Clock::time_point()) return 0;
  return on_wall_clock() ? seconds_since(began_) : report_.cost;
}

bool OverloadSchedule::may_start_item() const {
  return settings_.finish || time_used() < window_.deadline * (1 - kRounding);
}

/// The items in flight have yet to take their time, at the pace of this window and the last. That
/// is only a mean, so they may take half of the time that is left.
bool OverloadSchedule::has_time_for_another() const {
  const int flying = engine_.flying();
  if (flying == 0 || settings_.finish || backlog_.warmup) return true;
  const std::int64_t answered = last_paced_.answered + report_.answered;
  if (flying > answered) return false;  // The pace is not known well enough.
  const double pace = (last_paced_.used + time_used()) / static_cast<double>(answered);
  return time_used() + 2 * (flying + 1) * pace <= window_.deadline;
}

// ---- The stream's side. Calibration items are answered as they arrive, outside any window.

bool OverloadSchedule::offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) {
  if (!engine_.calibrating()) return cutter_.offer(batch, row);
  cutter_.skip();
  return Schedule::offer(batch, row);
}

std::optional<Arrival> OverloadSchedule::next(bool last) {
  if (std::optional<Arrival> calibration = Schedule::next(last)) return calibration;
  while (window_is_open_ || (last ? !cutter_.empty() : cutter_.ready())) {
    if (!window_is_open_) open_window();
    if (!has_time_for_another()) break;
    if (const int position = choose(); position != RIFFLE_NONE) return begin_item(position);
    if (engine_.flying() > 0) break;
    end_answering(true);
  }
  return std::nullopt;
}

Arrival OverloadSchedule::begin_item(int position) {
  if (engine_.flying() == 0) last_event_ = Clock::now();
  answered_[position] = 1;
  ++begun_;
  const riffle_item& item = backlog_.items[position];
  const auto later = std::ranges::upper_bound(backlog_.batches, item.index, {}, &HeldBatch::first);
  return {item, *std::prev(later)};
}

void OverloadSchedule::decided(ItemState& item) {
  if (!window_is_open_) return Schedule::decided(item);
  const auto position = static_cast<std::int32_t>(item.raw.index - backlog_.start);
  answers_.add(item.record());
  is_choosing_ = true;  // A shedder may have declined only until this answer was in.
  ++report_.answered;
  report_.cost += item.cost;
  settle_clock();

  riffle_answer told{sizeof told, position,
                     item.graph.errors().empty() ? RIFFLE_FALSE : RIFFLE_ERROR,
                     on_wall_clock() ? seconds_since(last_event_) : item.cost};
  last_event_ = Clock::now();
  if (!item.graph.matches().empty()) {
    told.outcome = RIFFLE_TRUE;
    ++report_.positives;
  }
  call_shedder(hooks_.item_ends, &told);
}

void OverloadSchedule::finish() {
  // If one is open, the run was stopped within it.
  if (window_is_open_) end_answering(engine_.flying() == 0 && choose() == RIFFLE_NONE);
  if (started_) call_shedder(hooks_.finish);
}

void OverloadSchedule::abandon() {
  if (window_is_open_) close_window(false);  // What was paid for is kept.
}

// ---- One window

void OverloadSchedule::open_window() {
  if (!std::exchange(started_, true)) call_shedder(hooks_.start);
  backlog_ = cutter_.take();
  answered_.assign(backlog_.items.size(), 0);
  planned_ = false;
  begun_ = 0;
  is_choosing_ = true;
  window_.first_item = backlog_.start;
  window_.item_count = static_cast<std::int32_t>(backlog_.items.size());
  window_.answered = answered_.data();
  window_.deadline = backlog_.warmup ? std::numeric_limits<double>::infinity() : settings_.deadline;
  if (backlog_.warmup) window_.flags |= RIFFLE_WINDOW_WARMUP;
  report_ = {.start = backlog_.start,
             .stop = backlog_.start + window_.item_count,
             .opens_at = backlog_.opens_at ? backlog_.opens_at->rounded_seconds() : kUnknown,
             .warmup = backlog_.warmup,
             .deadline = window_.deadline};
  books_.state.item = window_.first_item;
  settle_clock();
  began_ = Clock::now();
  window_is_open_ = true;
  call_shedder(hooks_.window_begins);
}

int OverloadSchedule::choose() {
  if (begun_ == window_.item_count || !is_choosing_ || !may_start_item()) return RIFFLE_NONE;
  if (shedder_ == nullptr || backlog_.warmup) return begun_;
  const int position = call_shedder(hooks_.next);
  is_choosing_ = position != RIFFLE_NONE;
  if (!is_choosing_) return RIFFLE_NONE;
  if (position < 0 || position >= window_.item_count) {
    shedder_->fail(fmt::format("in window {} it chose position {}, but the positions are 0 to {}",
                               window_.index, position, window_.item_count - 1));
  }
  if (answered_[position] != 0) {
    shedder_->fail(fmt::format("in window {} it chose position {} twice; see window.is_answered()",
                               window_.index, position));
  }
  return may_start_item() ? position : RIFFLE_NONE;  // Choosing takes time too.
}

void OverloadSchedule::end_answering(bool complete) {
  books_.state.item = window_.first_item;
  call_shedder(hooks_.window_ends);
  close_window(complete);
  books_.channel.pause_if_due();
}

void OverloadSchedule::close_window(bool complete) {
  window_is_open_ = false;
  report_.complete = complete;
  report_.wall_clock = on_wall_clock();
  report_.used = time_used();
  if (report_.answered > 0) last_paced_ = report_;
  if (report_.used > report_.deadline * (1 + kRounding))
    report_.overrun = report_.used - report_.deadline;
  if (shedder_ != nullptr && !planned_ && !report_.warmup)
    log_plan(static_cast<double>(report_.answered), kUnknown);

  const std::span<const ItemRecord> made = answers_.in_order_made();
  books_.channel.emit(&Sink::on_deadline, report_, made);
  std::vector<const ItemRecord*> arrived(backlog_.items.size());
  for (const ItemRecord& item : made) arrived[item.index - report_.start] = &item;
  for (std::int64_t index = report_.start; const ItemRecord* item : arrived) {
    engine_.record(item != nullptr ? *item : ItemRecord{index, 0, {}, {}, {}, true});
    ++index;
  }

  if (report_.warmup) {
    totals_.warmup_items += report_.answered;
  } else {
    ++totals_.windows;
    totals_.late += report_.overrun > 0 ? 1 : 0;
    totals_.items += window_.item_count;
    totals_.shed += report_.shed();
    totals_.used += report_.used;
    totals_.worst_overrun = std::max(totals_.worst_overrun, report_.overrun);
    totals_.wall_clock = report_.wall_clock;
  }
  backlog_ = {};
  answers_ = {};
  ++window_.index;
  window_.item_count = 0;
  window_.flags &= ~std::uint32_t{RIFFLE_WINDOW_WARMUP};
}

}  // namespace riffle::host
