#include "engine/query_trees.hpp"

#include <set>
#include <unordered_map>
#include <utility>

#include "experiment/formula.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

/// As a riffle_term has it.
struct Tree {
  int filter = RIFFLE_NONE;
  int need = 1;
  std::vector<Tree> parts{};
  int height = 0;
  std::int64_t size = 1;

  bool is_and() const { return need == std::ssize(parts); }
  bool is_or() const { return need == 1 && !parts.empty(); }
};

void negate(Tree& tree) {
  tree.need = tree.parts.empty() ? 1 - tree.need : std::ssize(tree.parts) - tree.need + 1;
  for (Tree& part : tree.parts) negate(part);
}

/// An `and` within an `and` joins it and loses its repeats, and likewise an `or`.
Tree group_of(int need, std::vector<Tree> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  const bool is_and = need == std::ssize(parts);
  const bool is_or = need == 1;
  Tree group;
  std::set<std::pair<int, int>> leaves;
  for (Tree& part : parts) {
    const bool joins = (is_and && part.is_and() && !part.parts.empty()) || (is_or && part.is_or());
    for (Tree& piece : joins ? std::span(part.parts) : std::span(&part, 1)) {
      if ((is_and || is_or) && piece.parts.empty() &&
          !leaves.emplace(piece.filter, piece.need).second)
        continue;
      group.height = std::max(group.height, piece.height + 1);
      group.size += piece.size;
      group.parts.push_back(std::move(piece));
    }
  }
  if (group.parts.size() == 1) return std::move(group.parts[0]);
  group.need = is_and ? static_cast<int>(group.parts.size()) : need;
  return group;
}

void write(const Tree& tree, std::vector<riffle_term>& terms) {
  terms.push_back({tree.filter, tree.need, static_cast<std::int32_t>(tree.parts.size()),
                   static_cast<std::int32_t>(tree.size)});
  for (const Tree& part : tree.parts) write(part, terms);
}

class FormulaCompiler {
 public:
  explicit FormulaCompiler(const Problem& problem)
      : problem_(problem),
        trees_(problem.queries.size()),
        chain_(problem.queries.size()),
        met_in_(problem.filters.size()) {
    for (int filter = 0; filter < problem.filter_count(); ++filter)
      filters_.emplace(problem.filters[filter].name, filter);
    for (int query = 0; query < problem.query_count(); ++query)
      queries_.emplace(problem.queries[query].name, query);
  }

  const Tree& tree_of(int query) {
    if (trees_[query]) return *trees_[query];
    const Query& own = problem_.queries[query];
    require_no_cycle(query);
    path_.push_back(query);
    if (std::ssize(path_) > limits::kQueryChain) refuse_chain();
    std::vector<Tree> parts;
    if (own.formula) {
      const Formula formula = parse(*own.formula);
      // The queries that it names come first, so that the two recursions do not multiply.
      for (const int named : queries_named(formula)) {
        tree_of(named);
        chain_[query] = std::max(chain_[query], chain_[named] + 1);
      }
      if (chain_[query] >= limits::kQueryChain) refuse_chain();
      parts.push_back(build(formula));
    } else {
      for (const int filter : own.filters) parts.push_back(with_guards(filter));
    }
    const auto count = static_cast<int>(parts.size());
    const Tree& tree = trees_[query].emplace(group_of(count, std::move(parts)));
    if (tree.height > 2 * limits::kFormulaDepth) {
      refuse(fmt::format("with the queries that it names, it may nest at most {} deep",
                         2 * limits::kFormulaDepth));
    }
    path_.pop_back();
    return tree;
  }

 private:
  const Query& current() const { return problem_.queries[path_.back()]; }
  [[noreturn]] void refuse(const std::string& fault) const {
    throw InputError(current().where, fmt::format("query \"{}\": {}", current().name, fault));
  }
  [[noreturn]] void refuse_chain() const {
    refuse(fmt::format("a chain of queries that name each other may have at most {}; shorten it",
                       limits::kQueryChain));
  }

  void require_no_cycle(int query) const {
    std::string cycle;
    for (auto step = std::ranges::find(path_, query); step != path_.end(); ++step)
      cycle += problem_.queries[*step].name + " names ";
    if (!cycle.empty())
      refuse(fmt::format("the queries form a cycle ({}{})", cycle, problem_.queries[query].name));
  }

  Formula parse(const std::string& text) const try {
    return parse_formula(text);
  } catch (const InputError& mistake) {
    refuse(mistake.what());
  }

  std::vector<int> queries_named(const Formula& formula) const {
    std::vector<int> named;
    const auto visit = [&](const auto& self, const Formula& part) -> void {
      for (const Formula& each : part.parts) self(self, each);
      if (part.kind != Formula::Kind::Name || filters_.contains(part.name)) return;
      if (!queries_.contains(part.name)) refuse_name(part);
      named.push_back(queries_.at(part.name));
    };
    visit(visit, formula);
    return named;
  }

  [[noreturn]] void refuse_name(const Formula& part) const {
    std::vector<std::string> known;
    for (const Filter& filter : problem_.filters) known.push_back(filter.name);
    for (const Query& query : problem_.queries) {
      if (&query != &current()) known.push_back(query.name);
    }
    refuse(fmt::format("{}: there is no filter \"{:.100}\", and no such query; {}",
                       place_in(current().formula.value_or(""), part.place), part.name,
                       suggest(part.name, known)));
  }

  Tree build(const Formula& formula) {
    if (formula.kind == Formula::Kind::Name) {
      if (filters_.contains(formula.name)) return with_guards(filters_.at(formula.name));
      const Tree& named = tree_of(queries_.at(formula.name));
      count(named.size);
      return named;
    }
    std::vector<Tree> parts;
    for (const Formula& part : formula.parts) parts.push_back(build(part));
    if (formula.kind == Formula::Kind::AtLeast) return group_of(formula.need, std::move(parts));
    negate(parts[0]);
    return std::move(parts[0]);
  }

  Tree with_guards(int filter) {
    std::vector<Tree> leaves;
    const std::int64_t visit = ++visits_;
    const auto add = [&](const auto& self, int each) -> void {
      if (std::exchange(met_in_[each], visit) == visit) return;
      for (const int guard : problem_.guards_of[each]) self(self, guard);
      leaves.push_back({each});
    };
    add(add, filter);
    const auto size = static_cast<int>(leaves.size());
    count(size);
    return size == 1 ? std::move(leaves[0]) : group_of(size, std::move(leaves));
  }

  void count(std::int64_t terms) {
    terms_ += terms;
    if (terms_ <= limits::kTerms) return;
    refuse(fmt::format(
        "with the queries and guards that they name written out, the formulas may have at most {} "
        "terms in all; use fewer",
        limits::kTerms));
  }

  const Problem& problem_;
  std::unordered_map<std::string_view, int> filters_;
  std::unordered_map<std::string_view, int> queries_;
  std::vector<std::optional<Tree>> trees_;
  std::vector<int> chain_;  ///< the most queries in a row that each names
  std::vector<int> path_;
  std::vector<std::int64_t> met_in_;
  std::int64_t visits_ = 0;
  std::int64_t terms_ = 0;
};

}  // namespace

std::vector<std::vector<riffle_term>> compile_formulas(Problem& problem) {
  std::vector<std::vector<riffle_term>> all(problem.queries.size());
  std::optional<FormulaCompiler> compiler;
  for (int index = 0; index < problem.query_count(); ++index) {
    Query& query = problem.queries[index];
    if (!query.formula) continue;
    if (!compiler) compiler.emplace(problem);
    std::vector<riffle_term>& terms = all[index];
    write(compiler->tree_of(index), terms);
    query.filters.clear();
    bool is_conjunction = true;
    for (const riffle_term& term : terms) {
      if (term.filter != RIFFLE_NONE) query.filters.push_back(term.filter);
      is_conjunction = is_conjunction && term.need == std::max(term.parts, 1);
    }
    if (is_conjunction) terms.clear();
  }
  return all;
}

}  // namespace riffle::host
