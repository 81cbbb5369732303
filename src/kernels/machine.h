#pragma once

namespace lowtensor {

// The machine's memory in bytes.
double physical_memory();

}  // namespace lowtensor
