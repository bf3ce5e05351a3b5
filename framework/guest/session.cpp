#include "session.hpp"

#include "experiment/toml_reader.hpp"
#include "run/summary.hpp"

namespace riffle::guest {

void Session::close() {
  stop();
  look_up_ = nullptr;
  while (is_running_) proceed(false);
}

void Session::open(const char* request) try {
  prepare(host::Json::parse(request));
} catch (const std::exception& cause) {
  fail(cause);
}

void Session::prepare(const host::Json& request) {
  registry_.emplace(host::Registry::standard(request.at("plugin_path")));
  for (const std::string file : request.at("plugin_files")) registry_->add_file(file);
  host::Node settings =
      host::parse_toml(request.at("experiment").get<std::string>(), {"<arguments>", "."});
  const auto warn = [this](const std::string& message) {
    const std::scoped_lock lock(news_lock_);
    news_["warnings"].push_back(message);
  };
  run_.emplace(host::resolve_experiment(std::move(settings), {}, *registry_), warn);

  std::vector<host::Sink*> sinks{this};
  if (const std::string log = request.at("log"); !log.empty()) {
    if (request.at("replace")) std::filesystem::remove(log);
    sinks.insert(sinks.begin(), &log_.emplace(log, *run_));
  }
  run_->connect(std::move(sinks));
  is_running_ = true;
}

void Session::proceed(bool by_item) try {
  caller_ = std::this_thread::get_id();
  by_item_ = by_item;
  enough_ = false;
  answers_.clear();
  if (is_running_) advance();
} catch (const std::exception& cause) {
  fail(cause);
}

void Session::advance() {
  std::optional<host::Ending> ending;
  try {
    ending = run_->proceed(stop_, enough_);
  } catch (const std::exception& cause) {
    // A plugin in Python fails when the caller's interrupt finds it at work.
    if (log_) stop_ ? log_->close("interrupted") : log_->close("failed", cause.what());
    throw;
  }
  if (!ending) return;
  is_running_ = false;
  const bool complete = ending == host::Ending::Complete;
  if (log_) log_->close(complete ? "complete" : "interrupted");
  const host::WarningHandler& warn = run_->engine().books().channel.warn;
  host::warn_of_dead_filters(*run_, warn);
  if (!complete && !stop_) warn("the run was " + host::why_it_ended(*ending, *run_));
  tell("end", {{"complete", complete},
               {"cost", run_->engine().ledger().total().cost},
               {"summary", host::summarise(*run_)}});
}

void Session::on_item(const host::ItemRecord& item) {
  const std::size_t first = answers_.size();
  answers_.resize(first + run_->problem().queries.size(), item.shed ? kUnknown : kNo);
  for (const int query : item.matches) answers_[first + query] = kMatch;
  for (const int query : item.errors) answers_[first + query] = kError;
  for (const host::Grant& skip : item.skips) answers_[first + skip.query] = kUnknown;
  if (by_item_) enough_ = true;
}

void Session::on_pause() {
  if (std::this_thread::get_id() != caller_) return;
  if (look_up_ != nullptr) look_up_();
  if (!by_item_) enough_ = true;
}

void Session::tell(const char* key, host::Json value) {
  const std::scoped_lock lock(news_lock_);
  news_[key] = std::move(value);
}

void Session::fail(const std::exception& cause) {
  is_running_ = false;
  tell(dynamic_cast<const host::InputError*>(&cause) != nullptr ? "bad_input" : "failure",
       cause.what());
}

const char* Session::news() {
  const std::scoped_lock lock(news_lock_);
  told_ = news_.is_null() ? "" : host::json_text(std::exchange(news_, {}));
  return told_.c_str();
}

}  // namespace riffle::guest
