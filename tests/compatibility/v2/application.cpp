// What application.hpp gained after its first release: formulas, and filters with calls.
#include <cstdio>
#include <riffle/application.hpp>

int main() {
  riffle::Queries<int> queries;
  queries.add_filter("even", [](const int& n) { return n % 2 == 0; });
  queries.add_batch_filter("large",
                           [](const auto& numbers) {
                             std::vector<riffle::Result> results;
                             for (const int* n : numbers) results.emplace_back(*n > 5);
                             return results;
                           },
                           {}, {"batch = 4"});
  queries.add_formula("either", "even or not large", 1, 9);
  int next = 0;
  queries.run([&] { return next < 10 ? std::optional(next++) : std::nullopt; },
              [](const int& n, const riffle::ItemAnswer& answer) {
                if (!answer.matches.empty()) std::printf("%d ", n);
              },
              {.settings = "in_flight = 8"});
}
