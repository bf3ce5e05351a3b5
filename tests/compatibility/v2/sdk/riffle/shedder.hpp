#pragma once

#include <cstdint>
#include <string_view>

#include "riffle/plugin.hpp"
#include "riffle/run.hpp"

namespace riffle {

/// What an item that the shedder chose turned out to be.
struct Answer {
  bool matched() const { return outcome == Outcome::True; }
  /// True or false. An error is no label.
  bool observed() const { return outcome != Outcome::Error; }

  int position;
  Outcome outcome;  ///< true if any query matched, else error if any ended in error, else false
  double time;      ///< what it took, on the deadline's clock
};

/// The one argument of a shedder's hooks: a Run, and the current window under [overload]. Its items
/// are at positions 0 to size() - 1, by arrival.
class Window : public Run {
 public:
  explicit Window(const riffle_host* host)
      : Run(host),
        service_(&service<riffle_window_service>(RIFFLE_WINDOW_SERVICE)),
        window_(service_->window) {}

  // ---- The items

  /// Its row in /deadlines.
  std::int64_t index() const { return window_->index; }
  /// The stream's index of position 0.
  std::int64_t first_item() const { return window_->first_item; }
  /// It may be 0.
  int size() const { return window_->item_count; }
  bool is_answered(int position) const { return window_->answered[position] != 0; }
  /// A visible column, found with field(). Its text lives until the window ends.
  Value read(int position, const Field& field) const { return cell(position, field.id()); }
  /// The column overload.text; empty where a value is missing.
  std::string_view text(int position) const {
    require_text();
    return cell(position, window_->text_field).text();
  }
  bool has_text() const { return window_->text_field != kNone; }
  /// For Shedder::check, in a shedder that calls text().
  void require_text() const {
    if (!has_text())
      throw BadInput("it reads each item's text; add text = \"COLUMN\" to [overload]");
  }

  // ---- The time

  /// From the window's start. It may be infinite.
  double deadline() const { return window_->deadline; }
  double time_used() const { return service_->time_used(service_->context); }
  double time_left() const { return deadline() - time_used(); }
  /// Time is in real seconds, the shedder's own included. Otherwise it is the sum of the costs.
  bool on_wall_clock() const { return (window_->flags & RIFFLE_WINDOW_WALL_CLOCK) != 0; }
  /// With overrun = "finish" the host goes on after the deadline, until next() has no more.
  bool finishes_plan() const { return (window_->flags & RIFFLE_WINDOW_FINISHES) != 0; }
  /// The host answers all of a warm-up in arrival order, and does not call next().
  bool is_warmup() const { return (window_->flags & RIFFLE_WINDOW_WARMUP) != 0; }

  // ---- For the log. /deadlines keeps the last call of each window.

  /// How many items the shedder means to choose in all, and how long it expects that to take.
  void plan(double items, double time = kUnknown) const {
    service_->plan(service_->context, items, time);
  }
  /// The share of this window's positives that it believes were found, with a 95% interval.
  void estimate_recall(double recall, double low = kUnknown, double high = kUnknown) const {
    service_->estimate_recall(service_->context, recall, low, high);
  }

 private:
  Value cell(int position, std::int32_t field) const {
    riffle_value value{};
    service_->read(service_->context, position, field, &value);
    return Value(value);
  }

  const riffle_window_service* service_;
  const riffle_window* window_;
};

/// When a window cannot be finished in time, which items, in which order?
class Shedder : public Plugin {
 public:
  using Role = Shedder;
  using RoleContext = Window;
  static constexpr int kRole = RIFFLE_SHEDDER;

  /// Before any work. Look up fields here, and throw BadInput to refuse the problem.
  virtual void check(Window& /*window*/) {}
  /// Slow set-up, before the first window and outside its time.
  virtual void start(Window& /*window*/) {}
  virtual void window_begins(Window& /*window*/) {}
  /// A position that is not answered yet, or kNone to shed the rest. It is called only while there
  /// is such a position, and time. After kNone, it is asked again as the items in flight end.
  virtual int next(Window& window) = 0;
  /// After each answered item. The Run still has its evaluations, answers and signals.
  virtual void item_ends(Window& /*window*/, const Answer& /*answer*/) {}
  /// On the wall clock this too counts against the deadline.
  virtual void window_ends(Window& /*window*/) {}
  /// After the last window.
  virtual void finish(Window& /*window*/) {}

  template <class T>
  static const riffle_shedder_functions* functions() {
    static constexpr riffle_shedder_functions table{
        sizeof(riffle_shedder_functions),
        hook<T, &Shedder::check>,
        hook<T, &Shedder::start>,
        hook<T, &Shedder::window_begins>,
        hook<T, &Shedder::next>,
        [](void* self, const riffle_answer* raw) {
          detail::Instance<T>::call(self, [raw](Shedder& p, Window& window) {
            p.item_ends(window, {raw->position, static_cast<Outcome>(raw->outcome), raw->time});
          });
        },
        hook<T, &Shedder::window_ends>,
        hook<T, &Shedder::finish>};
    return &table;
  }

 private:
  template <class T, auto Method>
  static auto hook(void* self) {
    return detail::Instance<T>::call(self, [](Shedder& p, Window& w) { return (p.*Method)(w); });
  }
};

}  // namespace riffle
