#include "refinement/patch_groups.h"

#include <cmath>

#include "kernels/cpu.h"
#include "kernels/gemm.h"
#include "refinement/kriging.h"
#include "refinement/patch_search.h"

namespace lowtensor {
namespace {

constexpr Index equal_members = 8;      // the closest patches share the largest weight
constexpr float flat_variance = 1e-9F;  // a group with less has nothing to predict
constexpr double taper_rate = 0.1;
constexpr double smooth_prior = 5;  // beside the ridge
constexpr double smooth_range = 3;  // in entries
constexpr Index shifted_from = 8;   // patches along a mode
constexpr Index batch_size = 128;   // groups between two checks for an interrupt

// What all groups share. A covariance C of mean variance v becomes C * taper + v * prior.
struct PatchModel {
  PatchModel(const Volume& volume, const PatchSettings& settings);

  std::vector<Index> offsets;
  Index size;
  Index padded;
  Matrix<float> taper;
  Matrix<float> prior;
  std::vector<float> window;  // trusts the middle of a patch more than its edge
  std::vector<float> seen;    // the observed share of the patch that starts at each entry
};

// Sums over a patch, one mode at a time. Half an entry is added, so that no share is zero and only
// those of patches with no gap exceed one. Only whole patches get a meaningful value.
std::vector<float> observed_shares(const Volume& volume, const Extent& shape) {
  std::vector<float> counts(volume.observed.begin(), volume.observed.end());
  Index step = 1;
  for (int mode = 0; mode < 3; step *= volume.dim[mode++]) {
    for (Index at = 0; at < volume.size() - (shape[mode] - 1) * step; ++at) {
      float total = 0;
      for (Index shift = 0; shift < shape[mode]; ++shift) total += counts[at + shift * step];
      counts[at] = total;
    }
  }
  for (float& count : counts) count = (count + 0.5F) / static_cast<float>(entry_count(shape));
  return counts;
}

PatchModel::PatchModel(const Volume& volume, const PatchSettings& settings)
    : offsets(patch_offsets(volume, settings.shape)),
      size(entry_count(settings.shape)),
      padded(padded_length(size)),
      taper(padded, size),
      prior(padded, size),
      window(size),
      seen(observed_shares(volume, settings.shape)) {
  const Extent& shape = settings.shape;
  std::vector<std::array<double, 3>> places(size);  // from -1/2 to 1/2 along each mode
  for (Index a = 0; a < size; ++a) {
    const Extent at{a % shape[0], a / shape[0] % shape[1], a / (shape[0] * shape[1])};
    double off_centre = 0;
    for (int mode = 0; mode < 3; ++mode) {
      places[a][mode] = (at[mode] + 0.5) / shape[mode] - 0.5;
      if (shape[mode] < volume.dim[mode]) off_centre += places[a][mode] * places[a][mode];
    }
    window[a] = std::exp(-2 * off_centre);
    for (Index b = 0; b <= a; ++b) {
      double relative = 0;
      double squared = 0;
      for (int mode = 0; mode < 3; ++mode) {
        // A mode that the patch spans counts as channels, which are all close to each other.
        const double gap = places[a][mode] - places[b][mode];
        const double steps = shape[mode] < volume.dim[mode] ? gap * shape[mode] : gap;
        relative += gap * gap;
        squared += steps * steps;
      }
      const double smooth = smooth_prior * std::exp(-std::sqrt(squared) / smooth_range);
      taper(a, b) = taper(b, a) = std::exp(-taper_rate * relative);
      prior(a, b) = prior(b, a) = settings.ridge * (smooth + (a == b ? 1 : 0));
    }
  }
}

// Centres the columns on their weighted mean, and scales each by the root of its weight.
struct CentrePatches {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(View<float> patches, const float* weights, const float* roots,
                                   float* mean) {
    Vector<float, Bytes> values;
    for (Index row = 0; row < patches.rows; row += lanes<float, Bytes>) {
      Vector<float, Bytes> centre = {};
      for (Index col = 0; col < patches.cols; ++col) {
        load(values, &patches(row, col));
        centre += values * weights[col];
      }
      store(mean + row, centre);
      for (Index col = 0; col < patches.cols; ++col) {
        load(values, &patches(row, col));
        store(&patches(row, col), (values - centre) * roots[col]);
      }
    }
  }
};

struct Regularise {
  template <int Bytes>
  LOWTENSOR_INLINE static void run(float* covariance, const float* taper, const float* prior,
                                   Index count, float variance) {
    Vector<float, Bytes> values;
    Vector<float, Bytes> factors;
    Vector<float, Bytes> added;
    for (Index at = 0; at < count; at += lanes<float, Bytes>) {
      load(values, covariance + at);
      load(factors, taper + at);
      load(added, prior + at);
      store(covariance + at, values * factors + added * variance);
    }
  }
};

// What one group says about the patches that it predicts.
struct GroupResult {
  struct Patch {
    Index position;
    float weight;
    float leverage;  // the share of its prediction that only repeats its own current estimate
  };
  std::vector<Patch> patches;
  std::vector<float> mean;
  Matrix<float> deviations;  // from the mean, a column for each patch
};

// One thread's workspace.
class GroupPredictor {
 public:
  GroupPredictor(const Volume& volume, const PatchSettings& settings, const PatchModel& model)
      : volume_(&volume),
        settings_(&settings),
        model_(&model),
        search_(volume, settings.shape, settings.window),
        patches_(model.padded, settings.members),
        covariance_(model.padded, model.size) {}

  void predict(const Extent& corner, GroupResult& result) {
    result.patches.clear();
    if (!has_gap(volume_->position(corner))) return;
    const auto& matches = search_.closest(corner, settings_->members, settings_->predicted);
    weigh(matches);
    if (!learn(matches, result.mean.data())) return;

    gapped_.clear();
    for (Index member = 0; member < std::min<Index>(settings_->predicted, matches.size());
         ++member) {
      if (has_gap(matches[member].position)) gapped_.push_back(member);
    }
    tasks_.resize(gapped_.size());
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      read_observed(matches[gapped_[task]].position, result.mean, tasks_[task]);
      tasks_[task].estimate = result.deviations.column(task);
    }
    kriging_.solve(covariance_.view().block(0, 0, model_->size, model_->size), tasks_);
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      const Index member = gapped_[task];
      const float seen = model_->seen[matches[member].position];
      const float leverage = (1 + tasks_[task].mahalanobis) * weights_[member];
      if (!std::isfinite(leverage)) return result.patches.clear();
      result.patches.push_back(
          {matches[member].position, seen * seen * likeness_[member], std::min(leverage, 0.95F)});
    }
  }

 private:
  bool has_gap(Index position) const { return model_->seen[position] < 1; }

  // Patches count for more when they are closer, and when more of them is data.
  void weigh(const std::vector<Match>& matches) {
    const Index last =
        std::min<Index>({equal_members, settings_->predicted, Index(matches.size())});
    const float near = matches[last - 1].distance;
    likeness_.clear();
    weights_.clear();
    roots_.clear();
    float total = 0;
    for (const Match& match : matches) {
      likeness_.push_back(match.distance > near ? near / match.distance : 1);
      const float root = likeness_.back() * model_->seen[match.position];
      weights_.push_back(root * root);
      total += root * root;
    }
    for (float& weight : weights_) {
      weight /= total;
      roots_.push_back(std::sqrt(weight));
    }
  }

  // Sets the group's mean and covariance. Returns false if the group is flat.
  bool learn(const std::vector<Match>& matches, float* mean) {
    const Index size = model_->size;
    const Index* offsets = model_->offsets.data();
    const View<float> patches = patches_.view().columns(0, matches.size());
    for (Index member = 0; member < patches.cols; ++member) {
      const float* from = &volume_->values[matches[member].position];
      float* to = patches.column(member);
      LOWTENSOR_UNROLL
      for (Index entry = 0; entry < size; ++entry) to[entry] = from[offsets[entry]];
    }
    dispatch<CentrePatches>(patches, weights_.data(), roots_.data(), mean);
    gram(patches.block(0, 0, size, patches.cols), covariance_.view().block(0, 0, size, size));
    float variance = 0;
    for (Index entry = 0; entry < size; ++entry) variance += covariance_(entry, entry) / size;
    dispatch<Regularise>(covariance_.data(), model_->taper.data(), model_->prior.data(),
                         covariance_.size(), variance);
    return variance > flat_variance;
  }

  void read_observed(Index position, const std::vector<float>& mean, KrigingTask& task) const {
    const Index* offsets = model_->offsets.data();
    const unsigned char* observed = &volume_->observed[position];
    task.seen.resize(model_->size);
    Index count = 0;
    for (int entry = 0; entry < model_->size; ++entry) {
      task.seen[count] = entry;
      count += observed[offsets[entry]];
    }
    task.seen.resize(count);
    task.values.resize(count);
    for (Index i = 0; i < count; ++i) {
      task.values[i] = volume_->values[position + offsets[task.seen[i]]] - mean[task.seen[i]];
    }
  }

  const Volume* volume_;
  const PatchSettings* settings_;
  const PatchModel* model_;
  PatchSearch search_;
  Kriging kriging_;
  Matrix<float> patches_;
  Matrix<float> covariance_;
  std::vector<float> likeness_;
  std::vector<float> weights_;
  std::vector<float> roots_;
  std::vector<Index> gapped_;  // the members that `tasks_` predict
  std::vector<KrigingTask> tasks_;
};

// The corners of the leading patches along one mode, with both ends. Shifting the grid takes one
// more patch, which only a long mode can afford.
std::vector<Index> grid_along(const Volume& volume, const PatchSettings& settings, int mode) {
  const Index last = volume.dim[mode] - settings.shape[mode];
  const Index stride = settings.stride[mode];
  const Index gaps = (last + stride - 1) / stride;
  std::vector<Index> corners{0};
  if (gaps < shifted_from) {
    for (Index gap = 1; gap <= gaps; ++gap) corners.push_back(gap * last / gaps);
    return corners;
  }
  for (Index at = 1 + settings.phase[mode] % stride; at < last; at += stride) corners.push_back(at);
  corners.push_back(last);
  return corners;
}

// Dividing the summed changes by weights that leave out the leverage gives each patch the
// prediction of a group that does not hold it, which takes far fewer rounds.
struct Tally {
  float change = 0;
  float weight = 0;
};

void add_group(const GroupResult& group, const Volume& volume, const PatchModel& model,
               std::vector<Tally>& tallies) {
  const float* deviation = group.deviations.data();
  for (const GroupResult::Patch& patch : group.patches) {
    const float* current = &volume.values[patch.position];
    Tally* tally = &tallies[patch.position];
    const float fresh = 1 - patch.leverage;
    for (Index entry = 0; entry < model.size; ++entry) {
      const Index at = model.offsets[entry];
      const float weight = patch.weight * model.window[entry];
      tally[at].change += weight * (group.mean[entry] + deviation[entry] - current[at]);
      tally[at].weight += weight * fresh;
    }
    deviation += model.padded;
  }
}

}  // namespace

void predict_from_patches(Volume& volume, const PatchSettings& settings,
                          const Execution& execution) {
  const PatchModel model(volume, settings);
  const std::array grid{grid_along(volume, settings, 0), grid_along(volume, settings, 1),
                        grid_along(volume, settings, 2)};
  const Index rows = grid[0].size();
  const Index cols = grid[1].size();
  const Index groups = rows * cols * grid[2].size();

  std::vector<GroupPredictor> predictors(execution.threads, {volume, settings, model});
  std::vector<GroupResult> results(
      std::min(groups, 2 * batch_size),
      {{}, std::vector<float>(model.padded), Matrix<float>(model.padded, settings.predicted)});
  const auto result_of = [&](Index at) -> GroupResult& { return results[at % (2 * batch_size)]; };
  std::vector<Tally> tallies(volume.size());
  // Tallies are added in order, so one task adds the last batch while the others predict this one.
  for (Index first = 0; first < groups + batch_size; first += batch_size) {
    const auto add_last_batch = [&] {
      for (Index at = std::max<Index>(first - batch_size, 0); at < std::min(first, groups); ++at) {
        add_group(result_of(at), volume, model, tallies);
      }
    };
    const auto run = [&](Index task, int worker) {
      if (task == 0) return add_last_batch();
      const Index at = first + task - 1;
      const Extent corner{grid[0][at % rows], grid[1][at / rows % cols], grid[2][at / rows / cols]};
      predictors[worker].predict(corner, result_of(at));
    };
    const Index count = std::clamp<Index>(groups - first, 0, batch_size);
    parallel_for(1 + count, execution.threads, run, Schedule::dynamic);
    execution.poll();
  }
  for (Index at = 0; at < volume.size(); ++at) {
    if (volume.observed[at] == 0 && tallies[at].weight > 0) {
      volume.values[at] += tallies[at].change / tallies[at].weight;
    }
  }
}

}  // namespace lowtensor
