#pragma once

#include "kernels/matrix.h"

namespace lowtensor {

// The mean structural similarity of two images (Wang, Bovik, Sheikh and Simoncelli), over every
// place where the window fits. The window is Gaussian, with deviation 1.5 and 11 pixels a side, or
// fewer if the image is smaller. `range` is the dynamic range of the values.
double structural_similarity(View<const double> x, View<const double> y, double range);

}  // namespace lowtensor
