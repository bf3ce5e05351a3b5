// FilAda's monitor: while the selectivities hold, so does the first principal component of the
// order vectors. It alarms when that component turns between the window's two halves.
#include <algorithm>
#include <armadillo>
#include <common/blas_threads.hpp>
#include <common/half_window_monitor.hpp>
#include <common/order_vector.hpp>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

using riffle::common::cosine_distance;
using riffle::common::mean_order;
using riffle::common::OrderVector;

/// Equation 2, up to length and sign, for centred rows. X'X and XX' have the same leading
/// eigenvalue, so the smaller of them is decomposed.
arma::vec leading_direction(const arma::mat& x) {
  const bool wide = x.n_cols > x.n_rows;
  arma::vec values;
  arma::mat vectors;
  if (!arma::eig_sym(values, vectors, wide ? arma::mat(x * x.t()) : arma::mat(x.t() * x))) {
    throw std::runtime_error("LAPACK could not decompose the order vectors' covariance");
  }
  if (wide) return x.t() * vectors.tail_cols(1);
  return vectors.tail_cols(1);
}

class Pca : public riffle::common::HalfWindowMonitor<OrderVector> {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Alarms when the order vectors' first principal component turns";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.1";
    declare_test(plugin, 0.3).at_most(1);
    plugin.param("compare_means", compare_means_,
                 "When a half has one order throughout, and so no component, compare the halves' "
                 "mean vectors; otherwise the distance is 0");
  }

  void start(riffle::Run& /*run*/) override { riffle::common::use_one_blas_thread(); }

 private:
  OrderVector sample(const riffle::Run& run) override { return OrderVector::of(run); }

  double distance(const riffle::Run& run, const Half& historic, const Half& recent) override {
    const int filters = run.filter_count();
    // Half a window later, the last test's recent half is the historic one.
    const bool known = run.items_seen() == last_test_ + std::ssize(recent);
    const std::vector<double> v1 = known ? std::move(v2_) : first_loading(historic, filters);
    v2_ = first_loading(recent, filters);
    last_test_ = run.items_seen();

    if (!v1.empty() && !v2_.empty()) return cosine_distance(v1, v2_);  // equation 3
    if (!compare_means_) return 0;
    return cosine_distance(mean_order(historic, filters), mean_order(recent, filters));
  }

  /// Empty if the orders do not vary.
  static std::vector<double> first_loading(const Half& orders, int filter_count) {
    if (std::ranges::count(orders, orders.front()) == std::ssize(orders)) return {};

    // Only the filters that were evaluated get a column.
    std::vector<int> column_of(filter_count, riffle::kNone);
    int columns = 0;
    for (const OrderVector& order : orders) {
      for (const int filter : order.filters) {
        if (column_of[filter] == riffle::kNone) column_of[filter] = columns++;
      }
    }
    arma::mat x(orders.size(), columns, arma::fill::zeros);
    for (int row = 0; row < std::ssize(orders); ++row) {
      orders[row].each([&](int filter, double place) { x(row, column_of[filter]) = place; });
    }
    x.each_row() -= arma::mean(x, 0);  // footnote 4

    const arma::vec direction = leading_direction(x);
    std::vector<double> loading(filter_count);
    for (int filter = 0; filter < filter_count; ++filter) {
      if (column_of[filter] != riffle::kNone) loading[filter] = direction(column_of[filter]);
    }
    return loading;
  }

  bool compare_means_ = true;

  std::vector<double> v2_;
  std::int64_t last_test_ = 0;
};

}  // namespace

RIFFLE_PLUGIN(Pca, "pca")
