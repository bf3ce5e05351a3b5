// The results in a stored trace: which of them are errors, and the others for use again.
#pragma once

#include "engine/item_state.hpp"
#include "trace/earlier_trace.hpp"

namespace riffle::host {

/// Of one filter or feature.
struct TraceErrors {
  bool is_feature;
  int index;
  std::int64_t count = 0;
  std::int64_t first_item = 0;
  std::int64_t most_in_a_row = 0;  ///< among the items on which it ran
};

/// Those that have any, features first.
std::vector<TraceErrors> find_errors(const EarlierTrace& trace, const Problem& problem);

/// One dataset with a row for each item, read a block at a time.
template <class T>
class ItemRows {
 public:
  ItemRows(const EarlierTrace& trace, std::string dataset, std::size_t width)
      : trace_(trace), dataset_(std::move(dataset)), width_(width) {}

  T at(std::int64_t item, std::size_t column) {
    constexpr std::size_t kBlockValues = 65536;
    if (item < start_ || item >= stop_) {
      start_ = std::max<std::int64_t>(item - 1, 0);  // A text starts where the one before stops.
      stop_ = std::min<std::int64_t>(item + 1 + kBlockValues / width_, trace_.items());
      block_.resize((stop_ - start_) * width_);
      trace_.read(dataset_, h5::native_type<T>(), width_, start_, stop_ - start_, block_.data());
    }
    return block_[(item - start_) * width_ + column];
  }

 private:
  const EarlierTrace& trace_;
  std::string dataset_;
  std::size_t width_;
  std::int64_t start_ = 0;
  std::int64_t stop_ = 0;
  std::vector<T> block_;
};

class EarlierResults {
 public:
  EarlierResults(const EarlierTrace& trace, const Problem& problem);

  /// Gives the item every result that is no error, so that only the rest is evaluated.
  void hand_to(ItemState& item);

 private:
  struct Outcomes {
    Outcomes(const EarlierTrace& trace, const std::string& kind, std::size_t width);
    ItemRows<std::uint8_t> outcome;
    ItemRows<double> cost;
  };

  static bool hand_over(Outcomes& table, const Chargeable& spec, int index, ItemState& item,
                        ItemState::Known& known);
  KeptValue value(std::int64_t item, int feature);
  std::string bytes(ItemRows<std::int64_t>& stops, const char* dataset, std::int64_t item,
                    int feature) const;

  const EarlierTrace& trace_;
  const Problem& problem_;
  Outcomes filters_;
  Outcomes features_;
  ItemRows<std::uint8_t> types_;
  ItemRows<std::int64_t> integers_;
  ItemRows<double> reals_;
  ItemRows<std::int64_t> text_stops_;
  ItemRows<std::int64_t> exact_stops_;
  bool has_exact_forms_;
};

}  // namespace riffle::host
