// The baseline among gates: what a promise saves when nothing is known about the items.
#include <riffle/gate.hpp>

namespace {

class Blind : public riffle::Gate {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Always asks to skip, so that the promise alone decides";
    plugin.interleaves = true;
    plugin.ignores_open_edges = true;
  }

  double chance(riffle::Run& /*run*/, int /*query*/) override { return 0; }
};

}  // namespace

RIFFLE_PLUGIN(Blind, "blind")
