"""Writes references.json: answers from SciPy, arch and R on seeded, simulated data.

Run `python tests/references/generate.py`. It needs scipy, arch, and Rscript with boot and coin.
"""

import json
import re
import subprocess
from pathlib import Path

import arch
import numpy as np
import scipy
from arch.bootstrap import optimal_block_length
from scipy import signal, stats

RESAMPLES, SEEDS, LEVEL = 9_999, 30, 0.95


def run_r(code, **vectors):
    """Runs R code, and returns what it passed to `emit(name, numbers)`."""
    lines = ['emit <- function(name, v) cat(name, sprintf("%.17g", v), "\\n")']
    lines += [f"{name} <- c({', '.join(map(str, np.ravel(v)))})" for name, v in vectors.items()]
    script = "\n".join([*lines, code])
    done = subprocess.run(["Rscript", "-"], input=script, stdout=subprocess.PIPE, text=True, check=True)
    return {name: np.array(v, float) for name, *v in map(str.split, done.stdout.splitlines())}


def over_seeds(values):
    return {"mean": float(f"{np.mean(values):.7g}"), "sd": float(f"{np.std(values, ddof=1).round(12):.3g}")}


def ends_over_seeds(intervals):
    lows, highs = np.reshape(intervals, (SEEDS, 2)).T
    return {"low": over_seeds(lows), "high": over_seeds(highs)}


def scipy_bootstrap(samples, statistic, paired):
    intervals, errors = {"percentile": [], "basic": [], "bca": []}, []
    settings = {"paired": paired, "confidence_level": LEVEL}
    for seed in range(SEEDS):
        drawn = stats.bootstrap(samples, statistic, n_resamples=RESAMPLES, rng=seed, **settings)
        errors.append(drawn.standard_error)
        for method, ends in intervals.items():
            reused = stats.bootstrap(samples, statistic, n_resamples=0, bootstrap_result=drawn, method=method, **settings)
            ends.append(reused.confidence_interval)
    return {"standard_error": over_seeds(errors)} | {m: ends_over_seeds(e) for m, e in intervals.items()}


def r_bootstrap(columns, estimate, variance, paired):
    two_samples = len(columns) == 2 and not paired
    if two_samples:
        rows = "d <- c(a, b); s <- rep(1:2, c(length(a), length(b)))"
        resample = "a <- d[i][s == 1]; b <- d[i][s == 2]"
    else:
        rows = "d <- cbind(x, y)" if paired else "d <- cbind(x)"
        rows += "; s <- rep(1, nrow(d)); n <- nrow(d)"
        resample = "; ".join(f"{name} <- d[i, {k + 1}]" for k, name in enumerate(columns))
    types = {"normal": "norm", "basic": "basic", "percentile": "perc", "studentized": "stud"}
    if not two_samples:
        types["bca"] = "bca"
    found = run_r(f"""
        library(boot); {rows}
        statistic <- function(d, i) {{ {resample}; c({estimate}, {{ {variance} }}) }}
        influence <- empinf(data = d, statistic = statistic, type = "jack", stype = "i", strata = s)
        runs <- lapply(1:{SEEDS}, function(seed) {{ set.seed(seed); boot(d, statistic, {RESAMPLES}, strata = s) }})
        emit("observed", runs[[1]]$t0)
        emit("bias", sapply(runs, function(run) mean(run$t[, 1]) - run$t0[1]))
        for (type in c({", ".join(map(repr, types.values()))})) emit(type, sapply(runs, function(run)
            tail(c(boot.ci(run, {LEVEL}, type, L = influence - mean(influence))[[4]]), 2)))
        """, **columns)
    summary = {"studentizing_variance": variance, "observed_variance": found["observed"][1], "bias": over_seeds(found["bias"])}
    return found["observed"][0], summary | {name: ends_over_seeds(found[kind]) for name, kind in types.items()}


def bootstrap(rng):
    x = rng.normal(10, 2, 30)
    data = {
        "skewed": {"x": rng.gamma(3, 4, 43).round(2)},
        "pairs": {"x": x.round(2), "y": (x / 2 + rng.normal(0, 1.2, 30)).round(2)},
        "two_samples": {"a": rng.gamma(4, 3, 18).round(2), "b": rng.gamma(9, 1, 35).round(2)},
    }
    # Name: data, SciPy's statistic, R's statistic, R's estimate of its variance.
    statistics = {
        "mean": ("skewed", np.mean, "mean(x)", "var(x) / n"),
        "median": ("skewed", np.median, "median(x)", "(diff(sort(x)[c(16, 28)]) / 3.92)^2"),
        "standard_deviation": (
            "skewed", lambda x, axis: np.std(x, axis, ddof=1), "sd(x)",
            "var((x - mean(x))^2) / (4 * n * var(x))"),
        "trimmed_mean_20": (
            "skewed", lambda x, axis: stats.trim_mean(x, 0.2, axis), "mean(x, trim = 0.2)",
            "kept <- sort(x)[c(9, 35)]; var(pmin(pmax(x, kept[1]), kept[2])) / (0.6^2 * n)"),
        "correlation": (
            "pairs", lambda x, y, axis: stats.pearsonr(x, y, axis=axis).statistic, "cor(x, y)",
            "(1 - cor(x, y)^2)^2 / (n - 3)"),
        "mean_difference": (
            "two_samples", lambda a, b, axis: a.mean(axis) - b.mean(axis), "mean(a) - mean(b)",
            "var(a) / length(a) + var(b) / length(b)"),
        "mean_ratio": (
            "two_samples", lambda a, b, axis: a.mean(axis) / b.mean(axis), "mean(a) / mean(b)",
            "(var(a) / length(a) + (mean(a) / mean(b))^2 * var(b) / length(b)) / mean(b)^2"),
    }
    cases = {}
    for name, (source, statistic, r_estimate, r_variance) in statistics.items():
        columns, paired = data[source], source == "pairs"
        estimate, from_r = r_bootstrap(columns, r_estimate, r_variance, paired)
        np.testing.assert_allclose(statistic(*columns.values(), axis=-1), estimate, rtol=1e-12)
        from_scipy = scipy_bootstrap(tuple(columns.values()), statistic, paired)
        cases[name] = {"data": source, "estimate": estimate, "scipy": from_scipy, "r_boot": from_r}
    about = [
        "Each {mean, sd} is over `seeds` runs of `resamples` resamples: sd is one run's Monte Carlo error.",
        "A fresh run differs from mean with standard deviation sd * sqrt(1 + 1 / seeds); sd is itself an estimate.",
        "The median's ends jump between data values, so sd can be 0: allow the neighbouring value too.",
        "R's normal interval is centred on estimate - bias.",
        "R's BCa is given centred jackknife influence values. It counts no ties with the estimate in its bias term, "
        "where SciPy counts half, so the two differ for the median.",
        "R's BCa is left out for two samples: its acceleration does not weight strata by their size.",
        "studentizing_variance is the R expression, with indices from 1, behind the studentized interval.",
    ]
    return {"about": about, "level": LEVEL, "resamples": RESAMPLES, "seeds": SEEDS, "data": data, "cases": cases}


def block_length(rng):
    cases = {}
    for name, coefficient in {"ar_0.8": 0.8, "ar_0.3": 0.3, "white_noise": 0.0, "ar_minus_0.5": -0.5}.items():
        # The first 100 values are burn-in.
        series = signal.lfilter([1], [1, -coefficient], rng.normal(size=400))[100:].round(2)
        cases[name] = {"series": series, "circular": optimal_block_length(series)["circular"].item()}
    about = [
        "arch's optimal_block_length, unrounded: Politis and White with Patton's correction.",
        "arch's flat-top window spans twice the first lag of the first run of 5 insignificant autocorrelations. "
        "Taking the last significant lag instead gives other lengths.",
    ]
    return {"about": about, "cases": cases}


def adjusted_p_values(rng):
    distinct = (rng.uniform(0.03, 1, 9) ** 3).round(4)
    p = rng.permutation([*distinct, *np.sort(distinct)[[0, 2, 2]], 1.0])
    found = run_r('emit("holm", p.adjust(p, "holm")); emit("benjamini_hochberg", p.adjust(p, "BH"))', p=p)
    return {"about": "R's p.adjust, in the order of p.", "p": p} | found


def plain_statistics(rng):
    a, b, c = (rng.normal(mean, sd, n).round(1) for mean, sd, n in [(5, 1, 13), (6, 3, 8), (4, 2, 10)])
    tied = rng.integers(0, 6, 14)
    probabilities = [0, 0.01, 0.1, 0.25, 0.5, 0.9, 0.99, 1]
    return {
        "about": "From SciPy and NumPy. The trimmed mean drops floor(0.2 n) values from each end.",
        "welch_t": {"a": a, "b": b, "value": stats.ttest_ind(a, b, equal_var=False).statistic},
        "one_way_f": {"groups": [a, b, c], "value": stats.f_oneway(a, b, c).statistic},
        "trimmed_mean_20": {"x": a, "value": stats.trim_mean(a, 0.2)},
        "type_7_quantiles": {"x": a, "probabilities": probabilities, "values": np.quantile(a, probabilities)},
        "midranks": {"x": tied, "values": stats.rankdata(tied)},
    }


def tails(less, greater):
    return {"less": less, "greater": greater, "two_sided": min(1.0, 2 * min(less, greater))}


def coin_tails(test, arguments, **vectors):
    less, greater, farther = run_r(f"""
        suppressMessages(library(coin))
        emit("p", sapply(c("less", "greater", "two.sided"), function(side)
            pvalue({test}({arguments}, distribution = "exact", alternative = side))))
        """, **vectors)["p"]
    return tails(less, greater) | {"farther_from_null_mean": farther}


def enumerate_with_scipy(samples, statistic, kind="independent"):
    """Use a statistic that is exact in floating point: SciPy splits ties that rounding splits."""
    return stats.permutation_test(samples, statistic, permutation_type=kind, n_resamples=np.inf).null_distribution


def counted_tails(null, observed):
    return tails(np.mean(null <= observed), np.mean(null >= observed))


def confirm(first, second):
    """Two independent tools must agree before their answer becomes a reference."""
    for tail in ("less", "greater"):
        np.testing.assert_allclose(first[tail], second[tail], rtol=1e-9)


def tenths(values):
    return np.rint(np.multiply(values, 10))


def mann_whitney(rng):
    a, b = rng.integers(2, 9, 7), rng.integers(0, 7, 10)
    p = coin_tails("wilcox_test", "c(a, b) ~ factor(rep(1:2, c(length(a), length(b))))", a=a, b=b)
    rank_a, rank_b = np.split(stats.rankdata([*a, *b]), [len(a)])
    confirm(p, counted_tails(enumerate_with_scipy((rank_a, rank_b), lambda a, b, axis: a.sum(axis)), rank_a.sum()))
    return {"source": "coin, confirmed by SciPy", "a": a, "b": b, "midrank_sum_of_a": rank_a.sum(), "p": p}


def signed_ranks(rng):
    differences = rng.integers(1, 9, 13) * rng.permutation([-1] * 3 + [1] * 10)
    p = coin_tails("wilcoxsign_test", "d ~ rep(0, length(d))", d=differences)
    signed = np.sign(differences) * stats.rankdata(abs(differences))
    confirm(p, counted_tails(enumerate_with_scipy((signed,), np.sum, "samples"), signed.sum()))
    return {"source": "coin, confirmed by SciPy", "differences": differences, "signed_midrank_sum": signed.sum(), "p": p}


def fisher(rng):
    cases = []
    for trials, rates in [((4_000, 6_000), (0.11, 0.10)), ((10**6, 10**6), (0.0305, 0.03)),
                          ((500, 10**7), (0.006, 0.001)), ((200_000, 300_000), (0.52, 0.5))]:
        successes = rng.binomial(trials, rates)
        table = np.column_stack([successes, trials - successes])
        p = tails(*(stats.fisher_exact(table, side).pvalue for side in ("less", "greater")))
        from_r = run_r('for (side in c("less", "greater")) emit(side, '
                       "fisher.test(matrix(cells, 2), alternative = side, conf.int = FALSE)$p.value)", cells=table.T)
        # SciPy's hypergeometric tails lose digits at millions of trials.
        np.testing.assert_allclose([p["less"], p["greater"]], [*from_r["less"], *from_r["greater"]], rtol=1e-7)
        a, b = ({"successes": s, "trials": n} for s, n in zip(successes, trials))
        cases.append({"a": a, "b": b, "p": tails(*from_r["less"], *from_r["greater"])})
    return {"source": "R's fisher.test, confirmed by SciPy to 1e-7", "cases": cases}


def three_groups(rng):
    groups = rng.normal([[5], [5.5], [6.5]], 0.8, (3, 4)).round(1)

    # With equal group sizes, F and H both rise with the sum of squared group totals.
    def squared_totals(*groups, axis):
        return sum(group.sum(axis) ** 2 for group in groups)

    def upper_tail(scores):
        return np.mean(enumerate_with_scipy(tuple(scores), squared_totals) >= squared_totals(*scores, axis=0))

    ranks = stats.rankdata(groups).reshape(groups.shape)
    return {
        "source": "SciPy's enumeration", "groups": groups,
        "f": {"value": stats.f_oneway(*groups).statistic, "p": {"greater": upper_tail(tenths(groups))}},
        "kruskal_wallis": {"value": stats.kruskal(*groups).statistic, "p": {"greater": upper_tail(ranks)}},
    }


def correlations(rng):
    x = rng.normal(5, 2, 8).round(1)
    y = (x / 2 + rng.normal(0, 1, 8)).round(1)

    # With both margins fixed, a correlation rises with the sum of products.
    def product_tails(u, v):
        return counted_tails(enumerate_with_scipy((u,), lambda u, axis: (u * v).sum(axis), "pairings"), u @ v)

    return {
        "source": "SciPy's enumeration", "x": x, "y": y,
        "pearson": {"value": stats.pearsonr(x, y).statistic, "p": product_tails(tenths(x), tenths(y))},
        "spearman": {"value": stats.spearmanr(x, y).statistic, "p": product_tails(stats.rankdata(x), stats.rankdata(y))},
    }


def stratified(rng):
    strata = [{"a": rng.normal(mean + 0.8, 1, in_a).round(1), "b": rng.normal(mean, 1, in_b).round(1)}
              for mean, in_a, in_b in [(3, 3, 4), (8, 4, 2), (5, 2, 4)]]
    rows = [(v, group, k) for k, s in enumerate(strata) for group, name in enumerate("ab") for v in tenths(s[name])]
    value, group, stratum = zip(*rows)
    p = coin_tails("oneway_test", "value ~ factor(group) | factor(stratum)", value=value, group=group, stratum=stratum)
    null = np.zeros(1)
    for s in strata:
        null = np.add.outer(null, enumerate_with_scipy((tenths(s["a"]), tenths(s["b"])), lambda a, b, axis: a.sum(axis)))
    a, b = (np.concatenate([s[name] for s in strata]) for name in "ab")
    confirm(p, counted_tails(null, tenths(a).sum()))
    null_mean_of_a = null.mean() / 10 / len(a)
    null_mean_of_b = (a.sum() + b.sum() - null.mean() / 10) / len(b)
    return {"source": "coin, confirmed by SciPy", "strata": strata, "pooled_mean_difference": a.mean() - b.mean(),
            "null_mean": null_mean_of_a - null_mean_of_b, "p": p}


def exact_tests(rng):
    about = ("Ties count in both tails. `greater` means a above b, or a positive statistic. "
             "`two_sided` is twice the smaller tail, at most 1.")
    tests = [mann_whitney, signed_ranks, fisher, three_groups, correlations, stratified]
    return {"about": about} | {test.__name__: test(own) for test, own in zip(tests, rng.spawn(len(tests)))}


def versions():
    in_r = run_r('emit("R", unlist(getRversion())); for (p in c("boot", "coin")) emit(p, unlist(packageVersion(p)))')
    in_python = {module.__name__: module.__version__ for module in (np, scipy, arch)}
    return in_python | {name: ".".join(f"{part:.0f}" for part in parts) for name, parts in in_r.items()}


def main():
    document = {"about": "Written by generate.py. All data is simulated.", "versions": versions()}
    for seed, section in enumerate([block_length, adjusted_p_values, plain_statistics, exact_tests, bootstrap]):
        document[section.__name__] = section(np.random.default_rng(seed))
    text = json.dumps(document, indent=1, default=lambda array: array.tolist(), allow_nan=False)
    # One line for each list of numbers and each {mean, sd}.
    text = re.sub(r'\[[-+\d\s.,e]+\]|\{\s+"mean": [^{}]+\}', lambda found: " ".join(found[0].split()), text)
    Path(__file__).with_name("references.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
