// The workload that plugins are checked on. An outcome is a function of the seed, the item and the
// filter, so it does not depend on what else was evaluated.
#include <numeric>
#include <riffle/workload.hpp>

#include "check/instruments.hpp"

namespace riffle::host::check {
namespace {

constexpr std::int64_t kBatchRows = 128;
constexpr double kHuge = std::numeric_limits<double>::max();
constexpr std::array kOddReals = {0.0, -0.0, -1.0, kHuge, -kHuge, HUGE_VAL, -HUGE_VAL, 5e-324};
constexpr std::array<std::int64_t, 4> kOddIntegers = {0, -1, INT64_MAX, INT64_MIN};
constexpr std::array kOddTexts = {"", " ", "\"'%s\\\n\t", "nan", "æøå 流水 🌊"};
constexpr std::array kWords = {"the", "river", "runs", "over", "stones", "and", "sand", "today"};

class TestStream : public Workload {
 public:
  void declare(Declaration& plugin) override {
    plugin.param("items", items_, "Length of the stream");
    plugin.param("filters", filter_count_, "Number of filters");
    plugin.param("queries", query_count_, "Number of queries");
    plugin.param("selectivities", fixed_selectivities_, "Used in turn, in place of random ones");
    plugin.param("costs", fixed_costs_, "Used in turn, in place of random ones");
    plugin.param("told", told_, "Whether costs and selectivities are known at the start");
    plugin.param("errors", errors_, "The share of errors, for each filter in turn");
    plugin.param("guards", guards_, "Whether two filters in three have a guard");
    plugin.param("features", features_, "Number of features that the filters share");
    plugin.param("selects", selects_, "Whether only some queries apply to each item");
    plugin.param("formulas", formulas_, "Whether to add queries with or, not and at-least");
    plugin.param("change_at", change_at_, "The item at which a third of the filters change");
    plugin.param("cells", cells_, "What the columns hold").one_of({"plain", "odd", "missing"});
    plugin.param("columns", columns_, "More columns, with every value missing");
  }

  void open(Setup& setup) override {
    Random& random = setup.random();
    key_ = random.bits();
    for (int feature = 0; feature < features_; ++feature)
      setup.add_feature(fmt::format("feature{}", feature), 20);
    for (int filter = 0; filter < filter_count_; ++filter) add_filter(setup, filter);

    std::vector<int> filters(filter_count_);
    std::iota(filters.begin(), filters.end(), 0);
    for (int query = 0; query < query_count_; ++query) {
      random.shuffle(filters);
      const int size = std::min(random.between(3, 7), filter_count_);
      setup.add_query(fmt::format("q{}", query),
                      queries_.emplace_back(filters.begin(), filters.begin() + size));
    }
    if (formulas_) {
      setup.add_formula("either", "q0 or not f1 or (f2 and not f5)");
      setup.add_formula("most", "atleast(2, f3, not q1, f7 or f8, f9)", 100, 400);
    }
    setup.columns(schema());
    setup.knows_truth();
    if (selects_) setup.selects_queries();
  }

  Batch next(Context& context) override {
    const std::int64_t rows = std::min(kBatchRows, items_ - sent_);
    if (rows == 0) return Batch::end();
    Batch batch(rows);
    std::vector<ColumnBuilder> columns;
    for (const Column& column : schema()) columns.emplace_back(column.type);
    for (const std::int64_t stop = sent_ + rows; sent_ < stop; ++sent_) {
      add_row(columns, context.random());
      if (selects_) batch.add_applicable(some_queries(context.random()));
    }
    for (ColumnBuilder& column : columns) batch.add_column(std::move(column));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    return Result(outcome(filter, item.index())).costing(costs_[filter]);
  }
  Result compute(int /*feature*/, const Item& /*item*/) override { return Value::of_real(0); }
  double true_selectivity(int filter, const Item& item) override {
    return selectivity(filter, item.index());
  }

 private:
  static double in_turn(const std::vector<double>& values, int index, double otherwise) {
    return values.empty() ? otherwise : values[index % values.size()];
  }

  /// These start as the most selective and end as the least, so that adapting is worth its cost.
  static bool drifts(int filter) { return filter % 3 == 0; }

  void add_filter(Setup& setup, int filter) {
    const double drawn =
        drifts(filter) ? setup.random().uniform(0.05, 0.2) : setup.random().uniform(0.2, 0.7);
    selectivities_.push_back(in_turn(fixed_selectivities_, filter, drawn));
    costs_.push_back(in_turn(fixed_costs_, filter, setup.random().uniform(5, 15)));
    FilterSpec spec{fmt::format("f{}", filter)};
    if (told_) spec.cost = costs_.back();
    if (told_) spec.selectivity = selectivities_.back();
    if (guards_ && filter % 3 != 0) spec.guards = {filter - 1};
    if (features_ > 0 && filter % 4 != 0) spec.features = {filter % features_};
    setup.add_filter(spec);
  }

  double selectivity(int filter, std::int64_t item) const {
    const bool changed = change_at_ && item >= *change_at_ && drifts(filter);
    return changed ? 1 - selectivities_[filter] : selectivities_[filter];
  }

  Outcome outcome(int filter, std::int64_t item) const {
    Random random(key_ + item * filter_count_ + filter);
    if (random.chance(in_turn(errors_, filter, 0))) return Outcome::Error;
    return random.chance(selectivity(filter, item)) ? Outcome::True : Outcome::False;
  }

  std::vector<int> some_queries(Random& random) const {
    std::vector<int> chosen;
    for (int query = 0; query < query_count_; ++query) {
      if (random.chance(2.0 / query_count_)) chosen.push_back(query);
    }
    return chosen;
  }

  std::vector<Column> schema() const {
    using Type = Value::Type;
    std::vector<Column> all{{"value", Type::Real}, {"count", Type::Integer}, {"text", Type::Text}};
    for (const std::string& name : columns_) {
      if (std::ranges::count(all, name, &Column::name) == 0) all.push_back({name, Type::Text});
    }
    return all;
  }

  void add_row(std::vector<ColumnBuilder>& columns, Random& random) const {
    const auto any_of = [&](const auto& values) { return values[random.below(values.size())]; };
    const bool missing = cells_ == "missing";
    const bool odd = cells_ == "odd";
    if (!missing) {
      columns[0].add_real(odd ? any_of(kOddReals) : random.uniform());
      columns[1].add_integer(odd ? any_of(kOddIntegers) : random.below(100));
      const std::string long_text(odd && random.chance(0.02) ? 100'000 : 0, 'a');
      columns[2].add_text(odd ? any_of(kOddTexts) + long_text : text(random));
    }
    for (std::size_t i = missing ? 0 : 3; i < columns.size(); ++i) columns[i].add_missing();
  }

  /// It hints at whether the item matches a query, so that a shedder has something to learn.
  std::string text(Random& random) const {
    const bool matches = std::ranges::any_of(queries_, [&](const std::vector<int>& query) {
      return std::ranges::all_of(query, [&](int f) { return outcome(f, sent_) == Outcome::True; });
    });
    std::string words = random.chance(matches ? 0.85 : 0.1) ? "gold" : "gravel";
    for (int i = random.between(2, 6); i > 0; --i)
      words += std::string(" ") + kWords[random.below(kWords.size())];
    return words;
  }

  std::int64_t items_ = 600;
  int filter_count_ = 10;
  int query_count_ = 12;
  std::vector<double> fixed_selectivities_;
  std::vector<double> fixed_costs_;
  bool told_ = true;
  std::vector<double> errors_;
  bool guards_ = false;
  int features_ = 0;
  bool selects_ = false;
  bool formulas_ = false;
  std::optional<std::int64_t> change_at_;
  std::string cells_ = "plain";
  std::vector<std::string> columns_;

  std::uint64_t key_ = 0;
  std::vector<double> selectivities_;
  std::vector<double> costs_;
  std::vector<std::vector<int>> queries_;
  std::int64_t sent_ = 0;
};

}  // namespace

void add_test_stream(Registry& registry) {
  static const auto stream = describe<TestStream>(kTestStream);
  registry.add(&stream->raw);
}

}  // namespace riffle::host::check
