// What a cost that was never paid may be. It is like one of those that are known or, with the
// chance of one more on either side, beyond them all.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace riffle::tracker {

class UnknownCost {
 public:
  /// All must be positive.
  void assign(std::vector<double> known) {
    known_ = std::ssize(known);
    points_.clear();
    if (known.empty()) return;
    std::ranges::sort(known);
    const double least = known.front();
    dearest_ = known.back();
    const double gap = std::min((std::log(dearest_ / least) + kSpread) / known_, kSpread);
    for (const double gaps : kBeyond) points_.push_back({least / std::exp(gap * gaps), kShare});
    points_[0].cost = std::min(points_[0].cost, least / kBargain);
    for (const double cost : known) points_.push_back({cost, 1});
    const double most = std::max(kSpread * dearest_, kWidest * least);
    for (const double gaps : kBeyond)
      points_.push_back({std::min(dearest_ * std::exp(gap * gaps), most), kShare});
  }

  int known() const { return known_; }
  double dearest_known() const { return dearest_; }

  /// The price at which a try breaks even: a higher cost is paid once, but a lower one saves on so
  /// many later uses too. With none it is the mean.
  double worth_trying_at(double uses) const {
    double weight = 0;
    double moment = 0;
    for (const Point& point : points_) {
      weight += point.weight;
      moment += point.weight * point.cost;
    }
    for (const Point& point : points_) {
      if (point.cost * weight >= moment) break;
      weight += uses * point.weight;
      moment += uses * point.weight * point.cost;
    }
    return moment / weight;
  }

 private:
  static constexpr double kSpread = 3;  ///< of the costs' logarithms, beyond what is known
  static constexpr std::array kBeyond{2.2, 0.8, 0.2};  ///< in mean gaps between those
  static constexpr double kShare = 1.0 / kBeyond.size();
  static constexpr double kBargain =
      4;  ///< however alike the known are, one may be so much cheaper
  static constexpr double kWidest = 1000;  ///< the dearest over the least, until more is seen

  struct Point {
    double cost;
    double weight;
  };

  std::vector<Point> points_;  ///< ascending, up to the dearest known
  int known_ = 0;
  double dearest_ = 0;
};

}  // namespace riffle::tracker
