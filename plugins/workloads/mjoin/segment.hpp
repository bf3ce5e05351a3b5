// One batch of arrivals with every tuple that they can meet, hashed by key. It stands alone, so an
// item sees the windows as they were when it arrived, whenever the host gets to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace riffle::mjoin {

/// The key of an attribute that the tuple's stream does not have.
inline constexpr int kNoKey = -1;

struct Tuple {
  std::int64_t item;
  std::vector<int> keys;  ///< by attribute
};

class Segment {
 public:
  Segment(int streams, int attributes, int window)
      : window_(window), streams_(streams, Stream{{}, std::vector<Index>(attributes)}) {}

  /// Starts from the windows as the previous segment left them.
  void continue_from(const Segment& previous) {
    for (int stream = 0; stream < std::ssize(streams_); ++stream) {
      const std::span<const Tuple> tuples = previous.streams_[stream].tuples;
      for (const Tuple& tuple : tuples.last(std::min<std::size_t>(tuples.size(), window_))) {
        insert(stream, tuple);
      }
    }
  }

  void arrive(int stream, Tuple tuple) {
    stream_of_row_.push_back(stream);
    for (const Stream& each : streams_) ends_.push_back(static_cast<int>(each.tuples.size()));
    insert(stream, std::move(tuple));
  }

  int stream_of(std::int64_t row) const { return stream_of_row_[row]; }
  /// Where the row's own tuple is among those of its stream.
  int place_of(std::int64_t row) const { return end(row, stream_of(row)); }
  const Tuple& tuple(int stream, int place) const { return streams_[stream].tuples[place]; }

  /// One hash probe: the places of the tuples with this key in the window that the row sees.
  std::span<const int> lookup(std::int64_t row, int stream, int attribute, int key) const {
    const Index& index = streams_[stream].indexes[attribute];
    const auto found = index.find(key);
    if (found == index.end()) return {};
    const int stop = end(row, stream);
    return {std::ranges::lower_bound(found->second, stop - window_),
            std::ranges::lower_bound(found->second, stop)};
  }

 private:
  using Index = std::unordered_map<int, std::vector<int>>;

  struct Stream {
    std::vector<Tuple> tuples;
    std::vector<Index> indexes;  ///< by attribute
  };

  int end(std::int64_t row, int stream) const { return ends_[row * streams_.size() + stream]; }

  void insert(int stream, Tuple tuple) {
    Stream& target = streams_[stream];
    for (std::size_t attribute = 0; attribute < tuple.keys.size(); ++attribute) {
      if (tuple.keys[attribute] == kNoKey) continue;
      target.indexes[attribute][tuple.keys[attribute]].push_back(
          static_cast<int>(target.tuples.size()));
    }
    target.tuples.push_back(std::move(tuple));
  }

  int window_;
  std::vector<Stream> streams_;
  std::vector<int> stream_of_row_;
  std::vector<int> ends_;  ///< by row, then stream: how many of its tuples had arrived
};

}  // namespace riffle::mjoin
