"""SciPy's least time, in microseconds, for the answers in bayes.rs.

It calls scipy.special directly, which is many times quicker than scipy.stats.beta.
"""

import math
import pathlib
import re
import timeit

from scipy import integrate, optimize, special


def credible_interval(a, _):
    return special.betaincinv(*a, [0.025, 0.975])


def hdi(a, b):
    alpha, beta = a if max(a) >= 1 else b
    if alpha <= 1:
        return 0, special.betaincinv(alpha, beta, 0.95)
    ends = lambda tail: special.betaincinv(alpha, beta, [tail, tail + 0.95])

    def mismatch(tail):
        low, high = ends(tail)
        rise = (alpha - 1) * math.log(low / high)
        return rise + (beta - 1) * math.log1p((high - low) / (1 - high))

    return ends(optimize.brentq(mismatch, 1e-12, 0.05 - 1e-12))


def probability_greater(a, b):
    """Integrates the second arm's density, the narrower, over its own range."""
    ln_beta = special.betaln(*b)
    density = lambda x: math.exp((b[0] - 1) * math.log(x) + (b[1] - 1) * math.log1p(-x) - ln_beta)
    low, high = special.betaincinv(*b, [1e-12, 1 - 1e-12])
    winning = lambda x: density(x) * special.betainc(*a, x)
    return integrate.quad(winning, low, high, full_output=1)[0]


source = pathlib.Path(__file__).with_name("bayes.rs").read_text()
for size, counts in re.findall(r'\("(\w+)", \[(\[.*\])\]\)', source):
    k1, n1, k2, n2 = map(int, re.findall(r"[\d_]+", counts))
    arms = (k1 + 0.5, n1 - k1 + 0.5), (k2 + 0.5, n2 - k2 + 0.5)
    for answer in (credible_interval, hdi, probability_greater):
        seconds = min(timeit.repeat(lambda: answer(*arms), number=2, repeat=15)) / 2
        print(f"{answer.__name__}/{size}: {seconds * 1e6:.1f} us, giving {answer(*arms)}")
