"""Writes references.json, and copies the public-domain data that statsmodels ships.

Run `python tests/everyday/references/generate.py`. It needs scipy, scikit-learn and statsmodels.
"""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm  # type: ignore[import-untyped]
from numpy.typing import NDArray
from scipy import stats  # type: ignore[import-untyped]
from sklearn.metrics import roc_auc_score  # type: ignore[import-untyped]
from statsmodels.stats.oneway import anova_oneway  # type: ignore[import-untyped]

HERE = Path(__file__).parent
Floats = NDArray[np.float64]


def delong_error(scores: Floats, labels: Floats, other: Floats | None = None) -> float:
    """DeLong's standard error of an AUC, or of its difference from that of `other`."""

    def wins(own: Floats) -> Any:
        return (1 + np.sign(own[labels == 1, None] - own[None, labels == 0])) / 2

    table = wins(scores) if other is None else wins(scores) - wins(other)
    placements = [table.mean(axis=axis) for axis in (0, 1)]
    return float(np.sqrt(sum(own.var(ddof=1) / len(own) for own in placements)))


def regression(response: Any, predictors: Any, clusters: Any = None) -> dict[str, list[float]]:
    """Coefficients and HC3 errors. CR3 errors come from a fit without each cluster in turn."""
    y, x = np.asarray(response), sm.add_constant(np.asarray(predictors))
    fit = sm.OLS(y, x).fit()
    answers = {"coefficients": fit.params.tolist(), "hc3": fit.HC3_se.tolist()}
    if clusters is not None:
        kept = [np.asarray(clusters != key) for key in np.unique(clusters)]
        refits = np.array([sm.OLS(y[rows], x[rows]).fit().params for rows in kept])
        answers["cr3"] = np.sqrt((len(kept) - 1) * refits.var(axis=0)).tolist()
    return answers


def main() -> None:
    """Writes the data and the answers."""
    columns = ["vote", "selfLR", "PID", "age", "educ", "income"]
    voters = sm.datasets.anes96.load_pandas().data[columns]
    voters.astype(int).to_csv(HERE / "anes96.csv", index=False)
    firms = sm.datasets.grunfeld.load_pandas().data
    firms["firm"] = firms["firm"].factorize()[0]
    firms[["invest", "value", "capital", "firm"]].to_csv(HERE / "grunfeld.csv", index=False)

    vote, leaning, party = (voters[name].to_numpy() for name in columns[:3])
    dole, clinton = (voters.income[vote == side] for side in (1, 0))
    ages = [group.age for _, group in voters.groupby("PID")]
    table = stats.contingency.crosstab(voters.educ, party).count
    t = stats.ttest_ind(dole, clinton).statistic
    uneven = firms[firms.groupby("firm").cumcount() <= firms.firm**2 // 5]
    answers = {
        "versions": {name: version(name) for name in ["scipy", "scikit-learn", "statsmodels"]},
        "auc": roc_auc_score(vote, leaning),
        "auc_error": delong_error(leaning, vote),
        "auc_gain": roc_auc_score(vote, party) - roc_auc_score(vote, leaning),
        "auc_gain_error": delong_error(party, vote, leaning),
        "spearman_tied": stats.spearmanr(voters.educ, voters.income).statistic,
        "spearman": stats.spearmanr(firms.invest, firms.capital).statistic,
        "cramers_v": stats.contingency.association(table, method="cramer"),
        "cohens_d": t * np.sqrt(1 / len(dole) + 1 / len(clinton)),
        "kolmogorov_smirnov": stats.ks_2samp(dole, clinton).statistic,
        "welch_f": anova_oneway(ages, use_var="unequal").statistic,
        "voters": regression(voters.income, voters[["age", "educ", "vote"]]),
        "firms": regression(firms.invest, firms[["value", "capital"]], firms.firm),
        "uneven": regression(uneven.invest, uneven[["value", "capital"]], uneven.firm),
    }
    (HERE / "references.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
