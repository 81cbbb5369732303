#include "regression/pass.h"

#include <numeric>

#include "kernels/contraction.h"
#include "tucker/chart.h"
#include "tucker/gradient.h"

namespace lowtensor {
namespace {

constexpr Index tile_rows = 256;          // observations whose derivatives are held at once
constexpr Index cached_values = 1 << 20;  // of x, that are still in cache for a second reading

// The arithmetic of one observation, which dense rows and entries share.
class Scorer {
 public:
  Scorer(const Rows& rows, const Model& model, const Centring& centring, Family family)
      : rows_(rows), model_(model), centring_(centring), family_(family), responses_(rows.size()) {
    result_.predictor.resize(rows.size());
    result_.residual.resize(rows.size());
  }

  // `z` starts with the derivatives in the core. Those in the scalars are written at `tail`.
  void evaluate(Index i, const double* z, double* tail) {
    const std::vector<double>& core = model_.point.core.values;
    centring_.standardise(rows_[i].scalars, tail);
    double predictor = std::inner_product(core.begin(), core.end(), z, centring_.offset);
    predictor = std::inner_product(model_.scalars.begin(), model_.scalars.end(), tail, predictor);
    responses_[i] = respond(family_, predictor, rows_[i].y);
    result_.predictor[i] = predictor;
    result_.residual[i] = rows_[i].y - responses_[i].mean;
  }

  double variance(Index i) const { return responses_[i].variance; }
  const double* residuals() const { return result_.residual.data(); }

  // Enlarges a residual that its own observation has shrunk, given z' gram^-1 z, and returns its
  // weight in the meat. One of typical leverage gets back its variance (HC2), and one of high
  // leverage its leave-one-out size (HC3). As the leverage nears one, the residual says nothing of
  // the noise, so the dispersion stands in for it.
  double correct(Index i, double form, const Leverage& leverage) {
    double& residual = result_.residual[i];
    if (leverage.inverse.data == nullptr) return residual * residual;
    const double own = std::clamp(form * variance(i), 0.0, 0.95);
    residual /= std::pow(1 - own, std::clamp(own / leverage.typical / 4 + 0.25, 0.5, 1.0));
    return residual * residual + std::pow(own, 6) * variance(i) * leverage.dispersion;
  }

  // Null positions stand for all of them. The residual is first put back, to first order, to what
  // it would be had the cluster been left out.
  void add_to_cluster(Index i, const double* z, const Index* positions, Index size,
                      View<const double> moves, View<double> clusters) {
    if (clusters.data == nullptr) return;
    double& residual = result_.residual[i];
    for (Index a = 0; moves.data != nullptr && a < size; ++a) {
      residual += variance(i) * z[a] * moves(positions ? positions[a] : a, rows_[i].cluster);
    }
    double* score = clusters.column(rows_[i].cluster);
    for (Index a = 0; a < size; ++a) score[positions ? positions[a] : a] += residual * z[a];
  }

  PassResult finish() {
    for (const Response& response : responses_) result_.deviance += response.deviance;
    return std::move(result_);
  }

 private:
  const Rows& rows_;
  const Model& model_;
  const Centring& centring_;
  Family family_;
  std::vector<Response> responses_;
  PassResult result_;
};

class DensePass {
 public:
  DensePass(const Rows& rows, const Model& model, const Centring& centring, Scorer& scorer,
            int threads)
      : rows_(rows),
        shift_(centring.shift),
        scorer_(scorer),
        gradient_(model.point, unit_cores(model.point.core)),
        entries_(volume(model.point.dim())),
        threads_(threads),
        scratch_(threads),
        centre_(gradient_.size()),
        tile_(gradient_.size() + centring.scalar_count(), std::min<Index>(tile_rows, rows.size())),
        scaled_(tile_.rows(), tile_.cols()) {
    if (shift_ != nullptr) gradient_(shift_, centre_.data(), scratch_[0]);
  }

  void add_tile(Index first, Index count, const Leverage& leverage, const Sums& sums) {
    const Index group = std::max<Index>(cached_values / entries_, 8);
    for (Index done = 0; done < count; done += group) {
      const Index size = std::min(group, count - done);
      differentiate(first + done, size, tile_.view().columns(done, size));
      if (sums.residual.data != nullptr) add_residual(first + done, size, sums.residual.data);
    }
    const View<double> z = tile_.view().columns(0, count);
    const View<double> scaled = scaled_.view().columns(0, count);
    if (sums.score.data != nullptr) {
      multiply(z, View<const double>(scorer_.residuals() + first, count, 1), sums.score, 1, 1);
    }
    for (Index j = 0; j < count; ++j) {
      scorer_.add_to_cluster(first + j, z.column(j), nullptr, z.rows, leverage.moves,
                             sums.clusters);
    }
    std::vector<double> weights(count);
    for (Index j = 0; j < count; ++j) weights[j] = scorer_.variance(first + j);
    add_outer_products(weights, sums.gram);
    if (leverage.inverse.data != nullptr) multiply(leverage.inverse, z, scaled, 1, 0, threads_);
    for (Index j = 0; j < count; ++j) {
      const double form =
          leverage.inverse.data == nullptr
              ? 0
              : std::inner_product(z.column(j), z.column(j) + z.rows, scaled.column(j), 0.0);
      weights[j] = scorer_.correct(first + j, form, leverage);
    }
    add_outer_products(weights, sums.meat);
  }

  // Takes the shift out of sum(e x).
  void centre_residual(double* residual) const {
    if (shift_ == nullptr || residual == nullptr) return;
    const double weight = -residual_total_;
    add_combination(&shift_, &weight, 1, 0, entries_, residual);
  }

 private:
  void differentiate(Index first, Index count, View<double> z) {
    parallel_for(count, threads_for(count * entries_, threads_), [&](Index j, int worker) {
      double* column = z.column(j);
      gradient_(rows_[first + j].dense, column, scratch_[worker]);
      for (Index a = 0; a < gradient_.size(); ++a) column[a] -= centre_[a];
      scorer_.evaluate(first + j, column, column + gradient_.size());
    });
  }

  void add_residual(Index first, Index count, double* residual) {
    constexpr Index stretch = 2048;
    std::vector<const double*> arrays(count);
    for (Index j = 0; j < count; ++j) arrays[j] = rows_[first + j].dense;
    const double* weights = scorer_.residuals() + first;
    residual_total_ = std::accumulate(weights, weights + count, residual_total_);
    const Index tasks = (entries_ + stretch - 1) / stretch;
    parallel_for(tasks, threads_for(count * entries_, threads_), [&](Index task, int /*worker*/) {
      add_combination(arrays.data(), weights, count, task * entries_ / tasks,
                      (task + 1) * entries_ / tasks, residual);
    });
  }

  void add_outer_products(const std::vector<double>& weights, View<double> sum) {
    if (sum.data == nullptr) return;
    const auto count = static_cast<Index>(weights.size());
    for (Index j = 0; j < count; ++j) {
      const double root = std::sqrt(weights[j]);
      for (Index a = 0; a < tile_.rows(); ++a) scaled_(a, j) = root * tile_(a, j);
    }
    gram_lower(scaled_.view().columns(0, count), sum, 1, 1, threads_);
  }

  const Rows& rows_;
  const double* shift_;
  Scorer& scorer_;
  TuckerGradient gradient_;
  Index entries_;
  int threads_;
  std::vector<std::vector<double>> scratch_;
  std::vector<double> centre_;
  Matrix<double> tile_;
  Matrix<double> scaled_;
  double residual_total_ = 0;
};

struct SparseVector {
  std::vector<double> values;
  std::vector<Index> positions;

  explicit SparseVector(Index size) : values(size), positions(size) {}
  Index size() const { return static_cast<Index>(values.size()); }

  double quadratic_form(View<const double> matrix) const {
    double total = 0;
    for (Index b = 0; matrix.data != nullptr && b < size(); ++b) {
      const double* column = matrix.column(positions[b]);
      double half = column[positions[b]] * values[b] / 2;
      for (Index a = b + 1; a < size(); ++a) half += column[positions[a]] * values[a];
      total += 2 * half * values[b];
    }
    return total;
  }

  void add_outer_product(double weight, View<double> lower) const {
    for (Index b = 0; lower.data != nullptr && b < size(); ++b) {
      double* column = lower.column(positions[b]);
      const double factor = weight * values[b];
      for (Index a = b; a < size(); ++a) column[positions[a]] += factor * values[a];
    }
  }
};

void add_entries(const Rows& rows, const Model& model, Scorer& scorer, const Leverage& leverage,
                 const Sums& sums, const Execution& execution) {
  const EntryGradient gradient(model.point, unit_cores(model.point.core));
  SparseVector z(gradient.size() + static_cast<Index>(model.scalars.size()));
  std::iota(z.positions.begin() + gradient.size(), z.positions.end(),
            parameter_offsets(model.point).back());
  for (Index i = 0; i < static_cast<Index>(rows.size()); ++i) {
    if (i % 65536 == 0) execution.poll();
    gradient(rows[i].entry, z.values.data(), z.positions.data());
    scorer.evaluate(i, z.values.data(), z.values.data() + gradient.size());
    for (Index a = 0; sums.score.data != nullptr && a < z.size(); ++a) {
      sums.score.data[z.positions[a]] += scorer.residuals()[i] * z.values[a];
    }
    scorer.add_to_cluster(i, z.values.data(), z.positions.data(), z.size(), leverage.moves,
                          sums.clusters);
    z.add_outer_product(scorer.variance(i), sums.gram);
    const double form = z.quadratic_form(leverage.inverse);
    z.add_outer_product(scorer.correct(i, form, leverage), sums.meat);
  }
}

}  // namespace

PassResult add_rows(const Rows& rows, const Model& model, const Centring& centring, Family family,
                    const Leverage& leverage, const Sums& sums, const Execution& execution) {
  if (rows.empty()) return {};
  Scorer scorer(rows, model, centring, family);
  if (rows[0].dense != nullptr) {
    DensePass pass(rows, model, centring, scorer, execution.threads);
    const auto count = static_cast<Index>(rows.size());
    for (Index first = 0; first < count; first += tile_rows) {
      execution.poll();
      pass.add_tile(first, std::min(tile_rows, count - first), leverage, sums);
    }
    pass.centre_residual(sums.residual.data);
  } else {
    add_entries(rows, model, scorer, leverage, sums, execution);
  }
  mirror_lower(sums.gram);
  mirror_lower(sums.meat);
  return scorer.finish();
}

void parameter_gradients(const Rows& rows, const Tucker& point, View<double> out,
                         const Execution& execution) {
  if (rows.empty()) return;
  if (rows[0].dense != nullptr) {
    const TuckerGradient gradient(point);
    std::vector<std::vector<double>> scratch(execution.threads);
    const int threads = threads_for(out.cols * volume(point.dim()), execution.threads);
    return parallel_for(out.cols, threads, [&](Index i, int worker) {
      gradient(rows[i].dense, out.column(i), scratch[worker]);
    });
  }
  const EntryGradient gradient(point);
  SparseVector z(gradient.size());
  for (Index i = 0; i < out.cols; ++i) {
    gradient(rows[i].entry, z.values.data(), z.positions.data());
    std::fill_n(out.column(i), out.rows, 0.0);
    for (Index a = 0; a < z.size(); ++a) out(z.positions[a], i) = z.values[a];
  }
}

}  // namespace lowtensor
