// Zebra's section 5.2: an item's time is u = k n + b for n tokens, fitted by least squares.
#pragma once

#include <algorithm>
#include <common/words.hpp>
#include <riffle/shedder.hpp>
#include <vector>

namespace riffle::common {

/// Of each position. Without a text column they are all 0, and the fit is the mean time.
inline std::vector<int> count_tokens(const Window& window) {
  std::vector<int> tokens(window.size());
  for (int position = 0; window.has_text() && position < window.size(); ++position)
    tokens[position] = count_tokens(window.text(position));
  return tokens;
}

/// Whether the time is within what is left, rounding aside.
inline bool fits(double time, double left) { return time <= left * (1 + 1e-10); }

class LinearCost {
 public:
  void add(double tokens, double time) {
    const double step = tokens - mean_tokens_;
    ++count_;
    mean_tokens_ += step / count_;
    mean_time_ += (time - mean_time_) / count_;
    token_squares_ += step * (tokens - mean_tokens_);
    products_ += step * (time - mean_time_);
  }

  bool empty() const { return count_ == 0; }
  /// A longer text is never taken to be quicker.
  double slope() const {
    return token_squares_ > 0 ? std::max(products_ / token_squares_, 0.0) : 0;
  }
  double mean_tokens() const { return mean_tokens_; }
  double mean_time() const { return mean_time_; }
  double predict(double tokens) const {
    return std::max(mean_time_ + slope() * (tokens - mean_tokens_), 0.0);
  }
  /// t_udf of algorithm 1: the mean over a window.
  double predict_mean(const std::vector<int>& tokens) const {
    double total = 0;
    for (const int count : tokens) total += predict(count);
    return tokens.empty() ? 0 : total / static_cast<double>(tokens.size());
  }

 private:
  double count_ = 0;
  double mean_tokens_ = 0;
  double mean_time_ = 0;
  double token_squares_ = 0;
  double products_ = 0;
};

}  // namespace riffle::common
