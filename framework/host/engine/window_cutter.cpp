#include "engine/window_cutter.hpp"

#include <cstring>
#include <ctime>
#include <riffle/value.hpp>

#include "engine/field_access.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

/// From ISO 8601. A workload may hand its dates over as nothing but text.
std::optional<ExactTime> parse_moment(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%d", &parts);
  ExactTime moment;
  if (rest != nullptr && (*rest == 'T' || *rest == ' ')) rest = strptime(rest + 1, "%H:%M", &parts);
  if (rest != nullptr && *rest == ':') rest = strptime(rest + 1, "%S", &parts);
  if (rest != nullptr && *rest == '.') {
    const std::string_view digits(rest + 1, std::strspn(rest + 1, "0123456789"));
    moment.nanos = ExactTime::nanos_of(digits);
    rest = digits.end();
  }
  if (rest != nullptr && *rest != '\0') rest = strptime(rest, " %z", &parts);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  moment.seconds = -parts.tm_gmtoff;  // before timegm clears it
  moment.seconds += timegm(&parts);
  return moment;
}

std::optional<ExactTime> time_of(const Value& cell, ExactValue exact) {
  using Kind = ExactValue::Kind;
  switch (exact.kind()) {
    case Kind::Timestamp:
    case Kind::Date:
    case Kind::TimeOfDay:
    case Kind::Duration: return exact.time();
    case Kind::WideInteger:
    case Kind::Decimal: return ExactTime::of_number(Value::of_text(exact.text()));
    default:
      // To the nearest nanosecond where a double is finer: some programs print 8.1
      // as 8.0999999999999996.
      if (const std::optional<double> number = cell.number(); number && std::abs(*number) < 1e6)
        return ExactTime::of_ticks(std::llround(*number * 1e9), ExactTime::kNanosASecond);
      return cell.number() ? ExactTime::of_number(cell) : parse_moment(std::string(cell.text()));
  }
}

}  // namespace

int find_time_column(const OverloadSettings& settings, const Columns& columns) {
  if (settings.time) return require_column(columns, *settings.time);
  std::vector<int> found;
  for (int column = 0; column < columns.count(); ++column) {
    if (columns.readable(column) && *columns.schema().children[column]->format == 't')
      found.push_back(column);
  }
  if (found.size() == 1) return found[0];
  for (const char* name : {"time", "timestamp"}) {
    const int column = columns.find(name);
    if (column != RIFFLE_NONE && columns.readable(column)) return column;
  }
  throw InputError(settings.where,
                   "a window that is a duration needs a time column; add time = \"COLUMN\" to "
                   "[overload]");
}

WindowCutter::WindowCutter(const OverloadSettings& settings, const Stream& stream,
                           WarningHandler warn)
    : settings_(settings), columns_(stream.columns()), warn_(std::move(warn)) {
  backlog_.warmup = settings.warmup > 0;
  if (settings.duration) {
    time_column_ = find_time_column(settings, columns_);
  } else if (settings.sizes.empty() && !stream.ends_windows()) {
    throw InputError(settings.where,
                     "[overload] has no window; add a number of items, as in window = 2000, or a "
                     "duration, as in window = \"60s\"");
  }
}

std::int64_t WindowCutter::capacity() const {
  if (backlog_.warmup && !ended_) return settings_.warmup;
  if (settings_.sizes.empty()) return limits::kWindow;
  return settings_.sizes[windows_ % settings_.sizes.size()];
}

std::optional<ExactTime> WindowCutter::period_of(const riffle_item& item) const {
  if (!settings_.duration || backlog_.warmup) return std::nullopt;
  const Value cell(columns_.read(time_column_, item));
  if (cell.missing()) return std::nullopt;
  ExactBuilder scratch;
  const std::optional<ExactTime> time =
      time_of(cell, columns_.read_exact(time_column_, item, scratch));
  if (!time) {
    throw InputError(settings_.time ? settings_.time->where : settings_.where,
                     fmt::format("column \"{}\" is \"{:.100}\" at item {}, which is no time; "
                                 "write it like 2025-03-03 07:30:00, or in seconds",
                                 columns_.names()[time_column_], cell.text(), item.index));
  }
  return time->floor(*settings_.duration);
}

bool WindowCutter::offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) {
  const riffle_item item = batch->item(row);
  // An item that is late, or has no time, joins the window that is open.
  if (const std::optional<ExactTime> period = period_of(item)) {
    if (!backlog_.opens_at) backlog_.opens_at = period;
    ended_ = period > backlog_.opens_at;
    if (ended_) return false;
    if (period < backlog_.opens_at && !std::exchange(warned_of_lateness_, true)) {
      warn_(fmt::format(
          "item {} is earlier than the open window; it and any other late item join that window. "
          "If the input is out of order, sort it by \"{}\"",
          item.index, columns_.names()[time_column_]));
    }
  }
  if (backlog_.batches.empty() || backlog_.batches.back() != batch)
    backlog_.batches.push_back(batch);
  backlog_.items.push_back(item);
  return true;
}

void WindowCutter::mark(bool warmup) {
  // The experiment's own windows and warm-up come before the workload's.
  if (settings_.duration || !settings_.sizes.empty() || backlog_.warmup) return;
  ended_ = true;
  backlog_.warmup = warmup;
}

Backlog WindowCutter::take() {
  Backlog taken = std::exchange(backlog_, {});
  backlog_.start = taken.start + std::ssize(taken.items);
  ended_ = false;
  if (!taken.warmup) ++windows_;
  return taken;
}

}  // namespace riffle::host
