"""Times TensorLy's TuckerRegressor on arrays that speed-regression.R wrote to a folder."""

import sys
import time
from pathlib import Path

import numpy as np
from tensorly.regression import TuckerRegressor


def main(folder: Path, length: int, rank: int) -> None:
    y = np.fromfile(folder / "y")
    # R's column-major layout, read in row-major order, has its axes reversed.
    x = np.fromfile(folder / "x").reshape(len(y), length, length, length)
    model = TuckerRegressor(weight_ranks=[rank] * 3, random_state=1, verbose=0)
    start = time.perf_counter()
    model.fit(x, y)
    print(time.perf_counter() - start)
    np.ascontiguousarray(model.weight_tensor_).tofile(folder / "coefficient")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
