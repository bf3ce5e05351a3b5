// An application with its own items and filter functions: three standing queries over the numbers
// from 1 to 20,000.
#include <iostream>
#include <map>
#include <riffle/application.hpp>
#include <string>

namespace {

bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number > 1;
}

bool is_palindrome(int number) {
  const std::string digits = std::to_string(number);
  return digits == std::string(digits.rbegin(), digits.rend());
}

void count_matches() {
  riffle::Queries<int> queries;
  queries.add_filter("prime", is_prime, {.cost = 10});
  queries.add_filter("twin", [](int n) { return is_prime(n + 2); }, {.cost = 10});
  queries.add_filter("palindrome", is_palindrome, {.cost = 2});
  queries.add_filter("ends in 7", [](int n) { return n % 10 == 7; }, {.cost = 1});
  queries.add_query("palindromic primes", {"prime", "palindrome"});
  queries.add_query("primes that end in 7", {"prime", "ends in 7"});
  queries.add_query("twin primes that end in 7 and 9", {"prime", "twin", "ends in 7"});

  int last = 0;
  std::map<std::string, int> counts;
  const riffle::RunTotals totals =
      queries.run([&] { return last < 20'000 ? std::optional(++last) : std::nullopt; },
                  [&](int /*number*/, const riffle::ItemAnswer& answer) {
                    for (const int query : answer.matches) ++counts[queries.query_name(query)];
                  },
                  {.settings = "calibrate = 100"});

  for (const auto& [query, count] : counts) std::cout << query << ": " << count << '\n';
  std::cout << "cost an item: " << totals.cost / totals.items << " (every filter: 23)\n";
}

}  // namespace

int main() {
  try {
    count_matches();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
