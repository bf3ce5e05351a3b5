// A date that is read must survive being written and read again, and a cleaned number stays clean.
#include <tabular/dates.hpp>
#include <tabular/numbers.hpp>

#include "target.hpp"

void exercise(std::string_view input) {
  using namespace riffle::tabular;
  constexpr riffle::ExactTime kYear1000{-30610224000};
  constexpr riffle::ExactTime kYear9999{253370764800};
  for (const bool trust_dots : {true, false}) {
    const Date date = parse_date(input, trust_dots);
    if (!date || date.moment() < kYear1000 || date.moment() > kYear9999) continue;
    const Date again = parse_date(iso_date(date.moment()));
    require(again && !again.ambiguous() && again.moment() == date.moment());
  }
  for (const char decimal : {'.', ','}) {
    if (const auto number = plain_number(input, decimal))
      require(plain_number(*number, '.') == number);
  }
}
