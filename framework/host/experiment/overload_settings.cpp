#include "experiment/overload_settings.hpp"

#include <algorithm>
#include <cmath>
#include <riffle/duration.hpp>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

std::chrono::nanoseconds read_duration(const Node& window) {
  // No default unit: "60" in seconds would be too like 60 items.
  const auto duration = parse_duration(window.text);
  if (!duration)
    window.refuse(R"(a number of items, or a duration such as "60s" (in ms, s, min, h or d))");
  return *duration;
}

/// At the overload rate r a window has W (1 + r) items.
std::vector<std::int64_t> read_sizes(std::int64_t capacity, const Node* rates) {
  if (rates == nullptr) return {capacity};
  std::vector<std::int64_t> sizes;
  for (const Node& rate : rates->is(Node::Kind::List) ? rates->children : std::vector{*rates}) {
    const double size = std::round(static_cast<double>(capacity) * (1 + rate.number()));
    if (std::isnan(size) || size < 0 || size > limits::kWindow) {
      rates->refuse(fmt::format("numbers of at least -1 that keep a window within {} items",
                                limits::kWindow));
    }
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  if (std::ranges::count(sizes, 0) == std::ssize(sizes))
    rates->refuse("a list in which some window has an item");
  return sizes;
}

/// The index of the value among the choices, of which the first is the default.
int read_choice(Node& section, const std::string& key, const std::vector<std::string>& choices) {
  const Node* given = section.find(key);
  if (given == nullptr) given = &section.set(key, Node::of_text(choices[0]));
  const auto found = std::ranges::find(choices, given->text);
  if (found == choices.end()) {
    throw InputError(given->where, fmt::format("\"{}\" cannot be {}; {}", key, given->to_inline(),
                                               suggest(given->text, choices)));
  }
  return static_cast<int>(found - choices.begin());
}

std::optional<Node> read_column(const Node& section, const char* key) {
  const Node* name = section.find(key);
  if (name == nullptr) return std::nullopt;
  if (!name->is(Node::Kind::Text)) name->refuse("a column's name");
  return *name;
}

}  // namespace

OverloadSettings read_overload(Node& section) {
  section.as_table().allow_only(
      {"window", "rates", "time", "deadline", "clock", "overrun", "text", "warmup"}, "[overload]");
  OverloadSettings settings;
  settings.where = section.where;

  const Node* deadline = section.find("deadline");
  if (deadline == nullptr) {
    throw InputError(section.where,
                     "[overload] has no deadline; add one for each window, in the unit of the "
                     "filters' costs, as in deadline = 60.0");
  }
  settings.deadline = deadline->number();
  if (std::isnan(settings.deadline) || settings.deadline <= 0)
    deadline->refuse("a positive number, in the unit of the filters' costs");

  const Node* window = section.find("window");
  const Node* rates = section.find("rates");
  if (window != nullptr && window->is(Node::Kind::Text)) {
    settings.duration = read_duration(*window);
  } else if (window != nullptr) {
    settings.sizes = read_sizes(window->as_integer(1, limits::kWindow), rates);
  }
  if (rates != nullptr && settings.sizes.empty()) {
    throw InputError(rates->where,
                     "\"rates\" scales a window of items; add window = N, the number of items that "
                     "the deadline allows");
  }
  settings.time = read_column(section, "time");
  settings.text = read_column(section, "text");

  if (const Node* warmup = section.find("warmup"))
    settings.warmup = warmup->as_integer(0, limits::kWindow);
  section.set("warmup", Node::of_integer(settings.warmup));
  settings.finish = read_choice(section, "overrun", {"stop", "finish"}) == 1;
  settings.clock =
      static_cast<OverloadSettings::Clock>(read_choice(section, "clock", {"auto", "cost", "wall"}));
  return settings;
}

}  // namespace riffle::host
