// A plugin class written in Python, as the descriptor that the host expects of any plugin.
#pragma once

#include <deque>
#include <python/values.hpp>
#include <vector>

namespace riffle::python {

/// It points into itself and into `description`, and so is neither moved nor destroyed.
class DescribedClass {
 public:
  /// Takes a Description of riffle/embedded/bridge.py.
  explicit DescribedClass(py::handle description);
  DescribedClass(const DescribedClass&) = delete;
  DescribedClass& operator=(const DescribedClass&) = delete;
  ~DescribedClass() = default;

  const riffle_descriptor* descriptor() const { return &descriptor_; }

 private:
  void add_param(py::handle declared);
  void choose_hooks();

  py::object description_;
  riffle_descriptor descriptor_{};
  riffle_strategy_functions strategy_hooks_{};
  riffle_shedder_functions shedder_hooks_{};
  std::deque<riffle_param> params_;
  std::vector<const riffle_param*> param_list_;
  std::deque<std::vector<riffle_value>> default_lists_;
  std::deque<std::vector<const char*>> choices_;
};

}  // namespace riffle::python
