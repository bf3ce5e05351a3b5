// Early exit without any knowledge: each pick is uniform over the ready filters.
#include <riffle/orderer.hpp>
#include <vector>

namespace {

class RandomOrder : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks a random filter of those that an open query still needs";
    plugin.interleaves = true;
  }

  int pick(riffle::Run& run) override {
    ready_.clear();
    for (const int filter : run.ready()) ready_.push_back(filter);
    return ready_[run.random().below(ready_.size())];
  }

 private:
  std::vector<int> ready_;
};

}  // namespace

RIFFLE_PLUGIN(RandomOrder, "random")
