"""Times SciPy, foostrap and R's boot and coin on one thread, from data to interval or p-value.

Run `python benches/rivals.py`, or add words to time only the jobs whose names hold one of them.
It needs scipy, foostrap, and Rscript with boot and coin.
"""

import os

# Read once, when the libraries load. R inherits them.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np
from foostrap import foostrap
from scipy import stats

LONGEST_RUN_SECONDS = 3.0
# A batch of this many values and its indices stay in cache.
BATCH_VALUES = 2**17
MOST_ROWS_FOR_QUADRATIC_BCA = 1_000


def normal(rng, rows):
    return rng.standard_normal(rows)


def lognormal(rng, rows):
    return rng.lognormal(size=rows)


def rarely_true(rng, rows):
    return rng.random(rows) < 0.03


def few_values(rng, rows):
    return np.round(normal(rng, rows) * 8)


def mostly_zero(rng, rows):
    return np.where(rng.random(rows) < 0.95, 0.0, lognormal(rng, rows))


@dataclass
class Job:
    name: str
    kind: str
    sizes: list[int]
    resamples: int
    draw: Callable = normal

    @property
    def is_test(self):
        return self.kind in ("permutation", "sign_flip")

    @property
    def method(self):
        """The interval asked of SciPy and boot, whose general BCa is quadratic in the rows."""
        if self.is_test:
            return "none"
        return "bca" if sum(self.sizes) <= MOST_ROWS_FOR_QUADRATIC_BCA else "percentile"


JOBS = [
    Job("Mean", "mean", [30], 9_999),
    Job("Mean", "mean", [1_000], 9_999),
    Job("Mean", "mean", [100_000], 999),
    Job("Mean", "mean", [4_000_000], 49),
    Job("Closure over the resample", "closure", [1_000], 9_999),
    Job("Median", "median", [1_000], 9_999),
    Job("Difference of p99", "p99_difference", [100_000, 100_000], 999, lognormal),
    Job("Mean of bool, 3% true", "mean", [1_000_000], 499, rarely_true),
    Job("Mean, about 60 distinct values", "mean", [50_000], 9_999, few_values),
    Job("Mean, 95% zeros", "mean", [1_000_000], 199, mostly_zero),
    Job("Permutation, mean difference", "permutation", [500, 500], 9_999),
    Job("Permutation, mean difference", "permutation", [50_000, 50_000], 999),
    Job("Permutation, mean difference", "permutation", [10_000, 90_000], 999),
    Job("Sign flip", "sign_flip", [10_000], 999),
]

SCIPY_STATISTICS = {
    "mean": np.mean,
    "closure": lambda x, axis: x.sum(axis),
    "median": np.median,
    "p99_difference": lambda a, b, axis: np.quantile(a, 0.99, axis) - np.quantile(b, 0.99, axis),
    # The first group's sum orders permutations as the mean difference does.
    "permutation": lambda a, b, axis: a.sum(axis),
    "sign_flip": np.mean,
}

# Its BCa is linear in the rows, but returns the range of all replicates for a flat jackknife.
FOOSTRAP_SETTINGS = {
    "mean": {"statistic": "mean", "ci_method": "BCa"},
    "median": {"statistic": "quantile", "q": 0.5, "ci_method": "percentile"},
    "p99_difference": {"statistic": "quantile", "q": 0.99, "ci_method": "percentile"},
}


def with_scipy(job, samples, resamples):
    statistic = SCIPY_STATISTICS[job.kind]
    settings = {
        "n_resamples": resamples,
        "vectorized": True,
        "batch": max(1, BATCH_VALUES // sum(job.sizes)),
        "rng": np.random.Generator(np.random.SFC64(1)),
    }
    if job.is_test:
        scheme = "independent" if job.kind == "permutation" else "samples"
        return stats.permutation_test(samples, statistic, permutation_type=scheme, **settings).pvalue
    return stats.bootstrap(samples, statistic, method=job.method, **settings).confidence_interval


def with_foostrap(job, samples, resamples):
    # Its shortcuts for 0/1 and sparse data are on by default.
    settings = FOOSTRAP_SETTINGS[job.kind]
    return foostrap(*samples, **settings, boot_samples=resamples, random_state=1, parallel=False).ci


def checked(seconds, answer):
    if not np.isfinite(answer).all():
        raise RuntimeError(f"a tool answered {answer}, so its time means nothing")
    return seconds


def time_python(tool, job, samples, resamples):
    start = time.perf_counter()
    answer = tool(job, samples, resamples)
    return checked(time.perf_counter() - start, answer)


def time_r(r_process, tool, job, resamples):
    print(tool, job.kind, resamples, job.method, file=r_process.stdin, flush=True)
    reply = r_process.stdout.readline().split()
    if len(reply) < 2:
        raise RuntimeError(f"R's {tool} gave no answer for {job.name}")
    seconds, *answer = map(float, reply)
    return checked(seconds, answer)


def measure(run, resamples, fewest):
    """Returns the seconds that `run(resamples)` takes, and whether they were scaled from fewer."""
    run(fewest)  # Compiles and warms up.
    base = run(fewest)
    tried, took = fewest, base
    while tried < resamples and took - base < max(0.3, base):
        tried = min(resamples, tried * 3)
        took = run(tried)
    if tried < resamples:
        # A line through two runs, so that set-up is counted once.
        predicted = base + (took - base) * (resamples - fewest) / (tried - fewest)
        if predicted > LONGEST_RUN_SECONDS:
            return predicted, True
        took = run(resamples)
    repeats = min(10, int(1 / took))
    return min([took, *(run(resamples) for _ in range(repeats))]), False


def cell(run, job, fewest, is_percentile=False):
    seconds, is_scaled = measure(run, job.resamples, min(fewest, job.resamples))
    rounded = float(f"{seconds * 1e3:.3g}")
    return f"{rounded:,g}" + "*" * is_scaled + " p" * is_percentile


def table_row(job, r_process, folder):
    rng = np.random.default_rng(1)
    samples = [job.draw(rng, rows) for rows in job.sizes]
    for name, sample in zip("ab", [*samples, []]):
        np.asarray(sample, float).tofile(Path(folder, name))
    fewest, is_percentile = max(2, 200_000 // sum(job.sizes)), job.method == "percentile"

    scipy_cell = cell(partial(time_python, with_scipy, job, samples), job, fewest, is_percentile)
    boot_cell = cell(partial(time_r, r_process, "boot", job), job, fewest, is_percentile)
    foostrap_cell = coin_cell = "-"
    if job.kind in FOOSTRAP_SETTINGS:
        run = partial(time_python, with_foostrap, job, samples)
        # BCa needs replicates on both sides of the estimate.
        foostrap_cell = cell(run, job, max(fewest, 12), FOOSTRAP_SETTINGS[job.kind]["ci_method"] == "percentile")
    if job.is_test:
        coin_cell = cell(partial(time_r, r_process, "coin", job), job, fewest)
    rows = " + ".join(f"{size:,}" for size in job.sizes)
    return [job.name, rows, f"{job.resamples:,}", scipy_cell, foostrap_cell, boot_cell, coin_cell]


def main():
    words = [word.lower() for word in sys.argv[1:]]
    jobs = [job for job in JOBS if not words or any(word in job.name.lower() for word in words)]
    if not jobs:
        sys.exit(f"No job matches. The jobs are: {'; '.join(dict.fromkeys(job.name for job in JOBS))}")
    print("| Job | Rows | Resamples | SciPy, ms | foostrap, ms | R boot, ms | R coin, ms |")
    print("|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory() as folder:
        command = ["Rscript", Path(__file__).with_suffix(".R"), folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r_process:
            for job in jobs:
                print("|", " | ".join(table_row(job, r_process, folder)), "|", flush=True)
    print("\nIntervals are 95% BCa unless marked p, for percentile: the general BCa of SciPy and boot is")
    print("quadratic in the rows, and foostrap's can fail on quantiles.")
    print("*: scaled from fewer resamples. -: the tool does not do this job.")


if __name__ == "__main__":
    main()
