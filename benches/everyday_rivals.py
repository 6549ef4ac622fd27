"""Times rapidstats, SciPy and wildboottest on the jobs of `benches/everyday.rs`, on one thread.

Run `python benches/everyday_rivals.py`. It needs those three, statsmodels and pyarrow.
"""

import os
import time
from collections.abc import Callable

# Read once, when the libraries load.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["POLARS_MAX_THREADS"] = "1"

Call = Callable[[], object]


def auc() -> Call:
    import numpy as np
    import rapidstats

    rng = np.random.default_rng(1)
    labels = rng.random(100_000) < 0.3
    scores = rng.standard_normal(labels.size) + labels
    return lambda: rapidstats.Bootstrap(iterations=999, seed=1).roc_auc(labels, scores)


def table() -> Call:
    import numpy as np
    from scipy import stats

    counts = 500 + 9 * np.arange(12).reshape(3, 4)
    method = stats.PermutationMethod(n_resamples=9_999, batch=100, rng=1)
    return lambda: stats.chi2_contingency(counts, correction=False, method=method)


def drawn_tables() -> Call:
    import numpy as np
    from scipy import stats

    counts = 500 + 9 * np.arange(12).reshape(3, 4)
    method = stats.MonteCarloMethod(n_resamples=9_999, rng=np.random.default_rng(1))
    return lambda: stats.chi2_contingency(counts, correction=False, method=method)


def clusters() -> Call:
    import numpy as np
    import pandas as pd
    import statsmodels.api as sm
    from wildboottest.wildboottest import wildboottest

    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.standard_normal((50_000, 3)), columns=["a", "b", "y"])
    keys = pd.Series(np.arange(len(frame)) % 50)

    def run() -> object:
        model = sm.OLS(frame["y"], sm.add_constant(frame[["a", "b"]]))
        return wildboottest(model, B=9_999, cluster=keys, param="a", parallel=False, show=False)

    return run


def best_milliseconds(call: Call) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


if __name__ == "__main__":
    for job in (auc, table, drawn_tables, clusters):
        print(f"{job.__name__}: {best_milliseconds(job()):.1f} ms", flush=True)
