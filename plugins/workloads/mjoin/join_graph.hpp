// Which streams join on which attributes, and the way from an arriving tuple to the other windows.
#pragma once

#include <algorithm>
#include <vector>

namespace riffle::mjoin {

/// Looks up the keys of the tuples found in `from`, in the window of `stream`.
struct Step {
  int stream;
  int from;
  int attribute;
};

class JoinGraph {
 public:
  /// Every stream has the one attribute, so any window can be probed with the arriving key.
  static JoinGraph clique(int streams) {
    JoinGraph graph(streams, 1);
    for (int first = 0; first < streams; ++first) {
      for (int second = first + 1; second < streams; ++second) graph.connect(first, second, 0);
    }
    return graph;
  }
  /// Stream i + 1 joins the earlier stream parents[i] on attribute i.
  static JoinGraph tree(const std::vector<int>& parents) {
    const auto edges = static_cast<int>(parents.size());
    JoinGraph graph(edges + 1, edges);
    for (int edge = 0; edge < edges; ++edge) graph.connect(parents[edge], edge + 1, edge);
    return graph;
  }

  int attributes() const { return attributes_; }
  bool has(int stream, int attribute) const {
    return std::ranges::count(edges_[stream], attribute, &Step::attribute) > 0;
  }

  /// A step to each other stream, breadth first, so that each comes after the one it starts from.
  std::vector<Step> steps_from(int root) const {
    std::vector<Step> steps = edges_[root];
    for (std::size_t done = 0; done < steps.size(); ++done) {
      for (const Step& edge : edges_[steps[done].stream]) {
        if (edge.stream == root || std::ranges::count(steps, edge.stream, &Step::stream) > 0)
          continue;
        steps.push_back(edge);
      }
    }
    return steps;
  }

 private:
  JoinGraph(int streams, int attributes) : edges_(streams), attributes_(attributes) {}

  void connect(int first, int second, int attribute) {
    edges_[first].push_back({second, first, attribute});
    edges_[second].push_back({first, second, attribute});
  }

  std::vector<std::vector<Step>> edges_;
  int attributes_;
};

}  // namespace riffle::mjoin
