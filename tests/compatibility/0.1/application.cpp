// An application that uses every name of application.hpp, and prints what crosses the library.
// Its arguments are a new log and a folder with the plugins of version 1.
#include <iostream>
#include <riffle/application.hpp>
#include <stdexcept>

namespace {

struct Mine {};

riffle::Queries<int> make_queries() {
  riffle::Queries<int> queries;
  queries.add_filter("even", [](int n) { return n % 2 == 0; }, {.cost = 1, .selectivity = 0.5});
  queries.add_filter("third", [](int n) { return riffle::Result(n % 3 == 0).costing(n); });
  queries.add_filter(
      "large",
      [](int n) { return n == 8 ? riffle::Result::error("eight") : riffle::Result(n > 4); },
      riffle::FilterOptions{4, 0.25, {"even"}});
  queries.add_query("sixth", {"even", "third"});
  std::cout << "query " << queries.add_query("large", {"large"}) << '\n';
  return queries;
}

void answer(const riffle::Queries<int>& queries, const riffle::RunOptions& options) {
  int last = 0;
  const riffle::RunTotals totals =
      queries.run([&] { return last < 12 ? std::optional(++last) : std::nullopt; },
                  [&](int number, const riffle::ItemAnswer& answer) {
                    std::cout << number << " costs " << answer.cost;
                    for (const int query : answer.matches)
                      std::cout << ", is " << queries.query_name(query);
                    for (const int query : answer.errors)
                      std::cout << ", fails " << queries.query_name(query);
                    std::cout << '\n';
                  },
                  options);
  std::cout << totals.items << " items, " << totals.evaluations << " evaluations, cost "
            << totals.cost << '\n';
}

void make_mistakes(const riffle::Queries<int>& queries) {
  try {
    answer(queries, {.settings = "no_such_key = 1"});
  } catch (const std::invalid_argument&) {
    std::cout << "a bad setting is an invalid argument\n";
  }
  try {
    queries.run([]() -> std::optional<int> { throw Mine(); }, [](int, const auto&) {});
  } catch (const Mine&) {
    std::cout << "an exception of the application passes through\n";
  }
}

}  // namespace

int main(int /*count*/, char** arguments) {
  try {
    const riffle::Queries<int> queries = make_queries();
    answer(queries, {.settings = "strategy = { orderer = 'last-first' }\nseed = 2\nwindow = 5\n"
                                 "calibrate = 1\nlimit = 10\nlog = 'full'\ncompression = 1",
                     .log_file = arguments[1],
                     .plugin_path = {arguments[2]},
                     .warn = [](const std::string& text) {
                       if (text.find("eight") != std::string::npos) std::cout << "warned\n";
                     }});
    make_mistakes(queries);
  } catch (...) {
    return 1;
  }
}
