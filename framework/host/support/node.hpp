// A TOML value that keeps its keys in the written order and remembers where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace riffle::host {

struct Node {
  enum class Kind { Table, List, Bool, Integer, Real, Text };

  Kind kind = Kind::Table;
  std::string key;  ///< in its parent table
  Location where;
  std::int64_t integer = 0;  ///< also a Bool
  double real = 0;
  std::string text;
  std::vector<Node> children;

  static Node of(Kind kind);
  static Node of_bool(bool value);
  static Node of_integer(std::int64_t value);
  static Node of_real(double value);
  static Node of_text(std::string value);
  static Node of_texts(const std::vector<std::string>& values);

  bool is(Kind expected) const { return kind == expected; }
  /// NaN unless it is an integer or a real.
  double number() const;
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  /// Replaces the table's entry of that name, or adds one at the end.
  Node& set(const std::string& name, Node value);
  void erase(std::string_view name);

  // Each of these throws an InputError that names the key and the line.
  const Node& as_table() const;
  bool as_bool() const;
  const std::string& as_text() const;
  std::int64_t as_integer(std::int64_t min, std::int64_t max) const;
  double as_real(double min, double max) const;
  /// A list of texts; one text is a list of one.
  std::vector<Node> as_texts() const;
  void allow_only(const std::vector<std::string>& keys, std::string_view owner) const;
  [[noreturn]] void refuse(std::string_view expected) const;

  /// As a TOML value on one line.
  std::string to_inline() const;
  /// A table as a TOML document, with a section for each table at its top level.
  std::string to_document() const;
};

}  // namespace riffle::host
