// Draws a t-CCS sample with R's random numbers, in time that grows with the entries drawn.
#include <cmath>
#include <cstdint>

#include "bindings.h"

using namespace lowtensor;

namespace {

// The successes of independent trials, found by geometric jumps.
class Trials {
 public:
  Trials(double chance, double count) : chance_(chance), count_(count) { advance(); }
  bool done() const { return position_ >= count_; }
  Index position() const { return static_cast<Index>(position_); }
  void advance() {
    position_ += chance_ >= 1  ? 1
                 : chance_ > 0 ? 1 + std::floor(std::log(R::unif_rand()) / log_miss_)
                               : count_ + 1;
  }

 private:
  double chance_;
  double count_;
  double log_miss_ = std::log1p(-chance_);
  double position_ = -1;
};

// Merges the draws from the horizontal and from the lateral slices, as sorted offsets in the array.
std::vector<Index> draw_offsets(Index height, Index width, double length,
                                const std::vector<int>& rows, const std::vector<int>& cols,
                                const std::vector<double>& prob) {
  const auto row_count = static_cast<Index>(rows.size());
  const auto col_count = static_cast<Index>(cols.size());
  const double horizontal_cells = length * width * row_count;
  const double lateral_cells = length * height * col_count;
  Trials horizontal(prob[0], horizontal_cells);
  Trials lateral(prob[1], lateral_cells);
  const auto horizontal_offset = [&] {
    if (horizontal.done()) return PTRDIFF_MAX;
    return rows[horizontal.position() % row_count] - 1 + horizontal.position() / row_count * height;
  };
  const auto lateral_offset = [&] {
    if (lateral.done()) return PTRDIFF_MAX;
    const Index fibre = lateral.position() / height;
    return lateral.position() % height +
           height * (cols[fibre % col_count] - 1 + fibre / col_count * width);
  };
  std::vector<Index> offsets;
  offsets.reserve(
      static_cast<Index>(1.01 * (prob[0] * horizontal_cells + prob[1] * lateral_cells)));
  for (Index a = horizontal_offset(), b = lateral_offset(); std::min(a, b) < PTRDIFF_MAX;) {
    offsets.push_back(std::min(a, b));
    if (a == offsets.back()) {
      horizontal.advance();
      a = horizontal_offset();
    }
    if (b == offsets.back()) {
      lateral.advance();
      b = lateral_offset();
    }
    if (offsets.size() % (1 << 20) == 0) Rcpp::checkUserInterrupt();
  }
  return offsets;
}

}  // namespace

// [[Rcpp::export]]
Rcpp::IntegerMatrix core_draw_entries(const std::vector<int>& dim, const std::vector<int>& rows,
                                      const std::vector<int>& cols,
                                      const std::vector<double>& prob) {
  double cells = 1;
  for (const int size : dim) cells *= size;
  if (cells >= 0x1p53) throw std::invalid_argument("A plan's array can have up to 2^53 cells.");
  const double length = cells / dim[0] / dim[1];
  const std::vector<Index> offsets = draw_offsets(dim[0], dim[1], length, rows, cols, prob);
  const auto count = static_cast<Index>(offsets.size());
  Rcpp::IntegerMatrix index = Rcpp::no_init(static_cast<int>(count), static_cast<int>(dim.size()));
  for (Index entry = 0; entry < count; ++entry) {
    Index rest = offsets[entry];
    int* position = index.begin() + entry;
    for (const int size : dim) {
      *position = static_cast<int>(rest % size) + 1;
      position += count;
      rest /= size;
    }
  }
  return index;
}
