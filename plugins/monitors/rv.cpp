// FilAda's monitor for windows too short for PCA: the historic half's mean order vector is the
// reference, and it alarms when the recent order vectors are on average far from it.
#include <common/half_window_monitor.hpp>
#include <common/order_vector.hpp>
#include <vector>

namespace {

using riffle::common::OrderVector;

class ReferenceVector : public riffle::common::HalfWindowMonitor<OrderVector> {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Alarms when recent order vectors are far from the mean of earlier ones";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.1";
    declare_test(plugin, 0.3).at_most(1);
    plugin.param("subtract_historic", subtract_historic_,
                 "Subtract the historic half's own mean distance, which the paper does not");
  }

 private:
  OrderVector sample(const riffle::Run& run) override { return OrderVector::of(run); }

  double distance(const riffle::Run& run, const Half& historic, const Half& recent) override {
    const std::vector<double> reference = riffle::common::mean_order(historic, run.filter_count());
    return mean_distance(recent, reference) -
           (subtract_historic_ ? mean_distance(historic, reference) : 0);
  }

  /// An item that needed no evaluation has no order, and is left out.
  static double mean_distance(const Half& orders, const std::vector<double>& reference) {
    const double reference_norm = riffle::common::norm(reference);
    double sum = 0;
    int count = 0;
    for (const OrderVector& order : orders) {
      if (order.filters.empty()) continue;
      // Equation 3
      sum += riffle::common::cosine_distance(order.dot(reference), order.norm(), reference_norm);
      ++count;
    }
    return count == 0 ? 0 : sum / count;
  }

  bool subtract_historic_ = false;
};

}  // namespace

RIFFLE_PLUGIN(ReferenceVector, "rv")
