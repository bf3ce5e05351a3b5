// The simple test that FilAda argues against: alarm when the cost of answering rises or drops.
#include <cmath>
#include <common/half_window_monitor.hpp>
#include <numeric>

namespace {

class CostBurst : public riffle::common::HalfWindowMonitor<double> {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Alarms when the cost of answering moves by more than a share of itself";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.1";
    declare_test(plugin, 0.1);
  }

 private:
  double sample(const riffle::Run& run) override {
    double cost = 0;
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (evaluation.purpose == riffle::Purpose::Answer) cost += evaluation.cost;
    }
    return cost;
  }

  double distance(const riffle::Run& /*run*/, const Half& historic, const Half& recent) override {
    const double before = std::accumulate(historic.begin(), historic.end(), 0.0);
    const double after = std::accumulate(recent.begin(), recent.end(), 0.0);
    if (before == 0) return after == 0 ? 0 : 1;
    return std::abs(after - before) / before;
  }
};

}  // namespace

RIFFLE_PLUGIN(CostBurst, "cost-burst")
