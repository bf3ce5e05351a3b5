// Triage's cost model, apart from any run.
#include <gmock/gmock.h>

#include <algorithm>
#include <shedders/triage/cost_model.hpp>

namespace riffle::triage {
namespace {

TEST(CostModel, IsExactOnALineAndFollowsTruncation) {
  CostModel line;
  CostModel truncated;
  for (int tokens = 0; tokens < 2000; ++tokens) {
    line.add(tokens, 10 + tokens);
    truncated.add(tokens, 10 + std::min(tokens, 512));
  }
  line.fit(0.001);
  truncated.fit(0.001);
  EXPECT_NEAR(line.predict(3), 13, 1e-6);
  EXPECT_NEAR(line.predict(5000), 5010, 1e-6);
  EXPECT_NEAR(line.margin(), 1, 1e-9);
  EXPECT_NEAR(truncated.predict(100), 110, 1e-6);
  EXPECT_NEAR(truncated.predict(1200), 522, 0.01);
}

}  // namespace
}  // namespace riffle::triage
