#include "address.hpp"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <riffle/context.hpp>
#include <tabular/text.hpp>

namespace riffle::llm {
namespace {

std::string part_of(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  curl_url_get(url, which, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

bool names_a_secret(std::string query) {
  std::ranges::transform(query, query.begin(), tabular::lower);
  return std::ranges::any_of(std::array{"key=", "token=", "secret=", "password="},
                             [&](const char* name) { return query.find(name) != query.npos; });
}

/// curl has already brought a numeric address to its usual form.
bool names_this_machine(const std::string& host) {
  return tabular::is_any_of(host, {"localhost", "[::1]"}) ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

Address::Address(const std::string& base) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(curl_url(), curl_url_cleanup);
  CURLU* parts = owner.get();
  if (curl_url_set(parts, CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      !tabular::is_any_of(part_of(parts, CURLUPART_SCHEME), {"http", "https"})) {
    throw BadInput("\"url\" must be an http or https address, such as http://127.0.0.1:8080/v1",
                   "url");
  }
  if (!part_of(parts, CURLUPART_USER).empty() || !part_of(parts, CURLUPART_PASSWORD).empty() ||
      names_a_secret(part_of(parts, CURLUPART_QUERY))) {
    throw BadInput(
        "\"url\" holds credentials, which the log would keep; put the key in an environment "
        "variable, and name that in \"key_variable\"",
        "url");
  }
  std::string path = part_of(parts, CURLUPART_PATH);
  while (path.ends_with('/')) path.pop_back();
  if (!path.ends_with("/chat/completions")) path += "/chat/completions";
  curl_url_set(parts, CURLUPART_PATH, path.c_str(), 0);
  url = part_of(parts, CURLUPART_URL);
  is_loopback = names_this_machine(part_of(parts, CURLUPART_HOST));
}

}  // namespace riffle::llm
