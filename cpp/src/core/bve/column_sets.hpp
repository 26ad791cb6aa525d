// Many sets of columns in one array, as the kernels take them.
#pragma once

#include "core/common/indices.hpp"

namespace bc {

// Set s is columns[starts[s] ... starts[s + 1]). It may be empty.
struct ColumnSets {
  Indices starts{0};
  Indices columns;

  [[nodiscard]] int64_t size() const { return count_of(starts) - 1; }
  [[nodiscard]] int64_t size_of(int64_t set) const { return starts[set + 1] - starts[set]; }
  [[nodiscard]] Indices at(int64_t set) const {
    return {columns.begin() + starts[set], columns.begin() + starts[set + 1]};
  }
  [[nodiscard]] ColumnSets only(const Indices& sets) const {
    ColumnSets chosen{Indices(sets.size() + 1), {}};
    chosen.columns.reserve(sets.size());
    for (int64_t i = 0; i < count_of(sets); ++i) {
      for (int64_t j = starts[sets[i]]; j < starts[sets[i] + 1]; ++j)
        chosen.columns.push_back(columns[j]);
      chosen.starts[i + 1] = count_of(chosen.columns);
    }
    return chosen;
  }
};

}  // namespace bc
