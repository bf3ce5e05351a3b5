// Carries events and warnings from the engine and its plugins to whoever listens.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "engine/events.hpp"

namespace riffle::host {

using WarningHandler = std::function<void(const std::string&)>;

class Channel {
 public:
  explicit Channel(WarningHandler warn) : warn(std::move(warn)) {}

  /// Plugins may log while they are still being checked, when no sink exists. That is replayed.
  void connect(std::vector<Sink*> sinks);

  bool connected() const { return connected_; }

  template <class... Parameters, class... Arguments>
  void emit(void (Sink::*event)(Parameters...), const Arguments&... arguments) {
    for (Sink* sink : sinks_) (sink->*event)(arguments...);
  }
  /// Lets the sinks flush, commit and redraw.
  void pause() {
    emit(&Sink::on_pause);
    last_pause_ = std::chrono::steady_clock::now();
  }
  void pause_if_due() {
    if (std::chrono::steady_clock::now() - last_pause_ > std::chrono::milliseconds(100)) pause();
  }
  void add_decision(const Decision& decision);
  /// Gives the table its id. Throws if its path is taken.
  int add_table(PluginTable table);
  void add_row(int table, std::int64_t item, const double* values);

  WarningHandler warn;

 private:
  bool connected_ = false;
  std::chrono::steady_clock::time_point last_pause_;
  std::vector<Sink*> sinks_;
  std::vector<PluginTable> tables_;
  std::vector<std::function<void()>> held_;
};

}  // namespace riffle::host
