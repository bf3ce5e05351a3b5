// Does this item pass? The outcome must depend on the item alone.
#include <riffle/filter.hpp>

class Between : public riffle::Filter {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "True if a number lies between two bounds";
    plugin.param("field", name_, "The column or feature to test");  // the main argument
    plugin.param("low", low_, "The least value that passes");
    plugin.param("high", high_, "The greatest value that passes");
  }

  void open(riffle::FieldContext& context) override {
    if (low_ > high_) throw riffle::BadInput("low is above high; swap them", "low");
    field_ = context.field(name_);
  }

  riffle::Result evaluate(const riffle::Item& /*item*/) override {
    const riffle::Value value = field_.read();
    if (value.missing()) return false;
    const std::optional<double> number = value.number();
    if (!number) return riffle::Result::error(name_ + " is not a number");
    return low_ <= *number && *number <= high_;
  }

  std::string name_ = "value";
  double low_ = 0;
  double high_ = 0.5;
  riffle::Field field_;
};

RIFFLE_PLUGIN(Between, "between")
