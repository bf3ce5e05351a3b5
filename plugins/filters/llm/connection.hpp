// Posts JSON to one address, over a connection that stays open between requests.
#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "address.hpp"
#include "key.hpp"

namespace riffle::llm {

struct Response {
  std::string fault;  ///< why no whole response came, if none did
  long status = 0;
  std::optional<double> retry_after;  ///< seconds
  std::string body;
};

class Connection {
 public:
  /// `timeout` is in seconds, for each request; if it is infinite, a default limit holds.
  Connection(const Address& address, const Key& key, double timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() = default;

  Response post(const std::string& json);

 private:
  template <class T>
  void set(CURLoption option, T value);
  void add_header(const std::string& line);
  void choose_certificates();
  std::optional<double> retry_after() const;

  std::array<char, CURL_ERROR_SIZE> fault_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{nullptr, curl_easy_cleanup};
};

}  // namespace riffle::llm
