// FilAda's "NA" baseline: no adaption.
#include <riffle/updater.hpp>

namespace {

class Frozen : public riffle::Updater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Keeps the starting selectivities, whatever is signalled";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6";
    plugin.interleaves = true;
  }

  void item_ends(riffle::Run& /*run*/) override {}
};

}  // namespace

RIFFLE_PLUGIN(Frozen, "frozen")
