// Keeps a window's answers, which are made in the shedder's order, until the window ends.
#pragma once

#include <span>
#include <vector>

#include "engine/events.hpp"

namespace riffle::host {

class WindowAnswers {
 public:
  void add(const ItemRecord& item) {
    records_.push_back(item);
    evaluations_.insert(evaluations_.end(), item.evaluations.begin(), item.evaluations.end());
    queries_.insert(queries_.end(), item.matches.begin(), item.matches.end());
    queries_.insert(queries_.end(), item.errors.begin(), item.errors.end());
    queries_.insert(queries_.end(), item.applicable.begin(), item.applicable.end());
  }

  /// With views of the copies, which last until the next add().
  std::span<const ItemRecord> in_order_made() {
    std::span<const riffle_evaluation> evaluations = evaluations_;
    std::span<const std::int32_t> queries = queries_;
    for (ItemRecord& record : records_) {
      record.evaluations = split_off(evaluations, record.evaluations.size());
      record.matches = split_off(queries, record.matches.size());
      record.errors = split_off(queries, record.errors.size());
      record.applicable = split_off(queries, record.applicable.size());
      record.reordered = true;
    }
    return records_;
  }

 private:
  template <class T>
  static std::span<const T> split_off(std::span<const T>& rest, std::size_t count) {
    const std::span<const T> front = rest.first(count);
    rest = rest.subspan(count);
    return front;
  }

  std::vector<ItemRecord> records_;
  std::vector<riffle_evaluation> evaluations_;
  std::vector<std::int32_t> queries_;
};

}  // namespace riffle::host
