#include "connection.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <riffle/value.hpp>
#include <stdexcept>

namespace riffle::llm {
namespace {

constexpr double kDefaultTimeout = 300;
constexpr long kSecondsToConnect = 30;
constexpr std::size_t kMostMebibytes = 4;

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* target) noexcept {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kMostMebibytes << 20) return 0;
  body.append(bytes, count);
  return count;
}

}  // namespace

template <class T>
void Connection::set(CURLoption option, T value) {
  if (const CURLcode code = curl_easy_setopt(curl_.get(), option, value); code != CURLE_OK)
    throw std::runtime_error(std::string("libcurl refused an option: ") + curl_easy_strerror(code));
}

Connection::Connection(const Address& address, const Key& key, double timeout) {
  // It is never undone, since an abandoned call may still be at work when the program exits.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started == CURLE_OK) curl_.reset(curl_easy_init());
  if (!curl_) throw std::runtime_error("libcurl could not start");

  set(CURLOPT_URL, address.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_FOLLOWLOCATION, 0L);
  if (address.is_loopback) set(CURLOPT_PROXY, "");  // A proxy would reach its own machine.
  choose_certificates();

  const double seconds = std::isfinite(timeout) ? timeout : kDefaultTimeout;
  set(CURLOPT_TIMEOUT_MS, std::lround(std::ceil(1000 * seconds)));
  set(CURLOPT_CONNECTTIMEOUT, kSecondsToConnect);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, fault_.data());
  set(CURLOPT_WRITEFUNCTION, curl_write_callback{receive});

  set(CURLOPT_USERAGENT, "riffle");
  add_header("Content-Type: application/json");
  add_header("Expect:");  // or a long request would wait for the server's leave
  if (!key.secret().empty()) add_header("Authorization: Bearer " + key.secret());
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Connection::add_header(const std::string& line) {
  curl_slist* list = curl_slist_append(headers_.get(), line.c_str());
  if (list == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(list);
}

/// libcurl reads no variable for them, and its built-in path is gone if an installation was moved.
void Connection::choose_certificates() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE"); chosen != nullptr && *chosen != '\0') {
    set(CURLOPT_CAINFO, chosen);
    return;
  }
  const char* built_in = nullptr;
  curl_easy_getinfo(curl_.get(), CURLINFO_CAINFO, &built_in);
  for (const char* file :
       {built_in, "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (file == nullptr || access(file, R_OK) != 0) continue;
    set(CURLOPT_CAINFO, file);
    return;
  }
}

Response Connection::post(const std::string& json) {
  Response response;
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  set(CURLOPT_POSTFIELDS, json.c_str());
  set(CURLOPT_WRITEDATA, &response.body);
  const CURLcode code = curl_easy_perform(curl_.get());
  if (code == CURLE_WRITE_ERROR) {
    response.fault = "it is longer than " + std::to_string(kMostMebibytes) + " MiB";
  } else if (code != CURLE_OK) {
    response.fault = fault_.front() != '\0' ? fault_.data() : curl_easy_strerror(code);
  }
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &response.status);
  response.retry_after = retry_after();
  return response;
}

/// CURLINFO_RETRY_AFTER drops fractions, and cannot tell 0 from none.
std::optional<double> Connection::retry_after() const {
  curl_header* header = nullptr;
  if (curl_easy_header(curl_.get(), "Retry-After", 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
    return std::nullopt;
  if (const auto seconds = Value::of_text(header->value).number()) return std::max(*seconds, 0.0);
  const std::time_t date = curl_getdate(header->value, nullptr);
  if (date < 0) return std::nullopt;
  return std::max(std::difftime(date, std::time(nullptr)), 0.0);
}

}  // namespace riffle::llm
