"""Writes the reference tables beside this file: python generate.py [TABLE ...]

Needs mpmath and takes some minutes. beta_reference.csv is not made here; it too comes from
50-digit arithmetic.
"""

import csv
import itertools
import pathlib
import sys

import mpmath as mp

from oracle import Beta, integrate, log_odds, rate

SHAPES = [1e-100, 1e-9, 0.02, 0.5, 1.0001, 12.5, 99.5, 130.0, 4000.5, 3e7, 1e12, 1e15]

PAIRS = [
    ((1, 1), (0.5, 0.5)),
    ((1, 2), (2, 1)),
    ((13, 38), (21, 31)),
    ((2.7, 9.1), (0.3, 1.9)),
    ((0.5, 10.5), (0.5, 30.5)),
    ((0.5, 1000.5), (3.5, 997.5)),
    ((0.5, 1e9 + 0.5), (0.5, 1000.5)),
    ((0.5, 1e9 + 0.5), (2.5, 1e9 - 1.5)),
    ((1e9 + 0.5, 0.5), (1e9 - 1.5, 2.5)),
    ((1e12, 3), (2e12, 4.5)),
    ((0.5, 20.5), (20.5, 0.5)),
    ((120.5, 880.5), (150.5, 850.5)),
    ((101, 901), (1e8 + 1, 9e8 + 1)),
    ((0.5, 100.5), (1e6 + 0.5, 99e6 + 0.5)),
    ((0.5, 0.5), (3e8, 7e8)),
    ((1e8 + 0.5, 9e8 + 0.5), (100020000.5, 899980000.5)),
    ((5e11, 5e11), (5e11 + 1e6, 5e11 - 1e6)),
    ((1000, 9000), (1600, 8400)),
    ((0.01, 40), (0.02, 4000)),
    ((0.001, 0.001), (0.002, 5)),
    ((1e-9, 1), (1, 1e12)),
]

ARMS = [
    [(13, 38), (21, 31), (17.5, 30.5)],
    [(0.5, 10.5), (0.5, 1000.5), (1.5, 99.5), (0.5, 0.5)],
    [(101, 901), (1e8 + 1, 9e8 + 1), (100010001, 899990001), (2, 10)],
    [(1e9, 0.5), (1e9, 2.5), (1e7, 0.5)],
    [(0.001, 10), (0.002, 1000), (0.01, 0.01)],
]


def shapes():
    """The density and both tails, from the centre to the far tails."""
    yield "alpha", "beta", "x", "pdf", "cdf", "sf"
    for a, b in itertools.product(SHAPES, repeat=2):
        with mp.workdps(170 if min(a, b) < 1e-50 else 60):
            beta, smoothed = Beta(a, b), Beta(a + 1, b + 1)
            ts = [smoothed.centre + z * smoothed.spread for z in (-30, -4, -0.7, 0.01, 2, 9)]
            for x in sorted({float(rate(t)) for t in ts} - {0.0, 1.0}):
                t = log_odds(mp.mpf(x))
                values = beta.pdf(t), *beta.tails(t)
                if min(values) > 1e-300:
                    yield a, b, x, *values


def comparisons():
    """Each direction is integrated on its own. Losses come from tilted distributions."""

    def greater(first, second):
        if first.spread <= second.spread:
            over, f = first, lambda t: first.density(t) * second.tails(t)[0]
        else:
            over, f = second, lambda t: second.density(t) * first.tails(t)[1]
        pooled = Beta(first.a + second.a, first.b + second.b)
        return integrate(f, over.knots() + pooled.knots()[::3])

    yield "alpha_a", "beta_a", "alpha_b", "beta_b", "a_greater", "b_greater", "loss_a", "loss_b"
    for first, second in PAIRS:
        a, b = Beta(*first), Beta(*second)
        chances = greater(a, b), greater(b, a)
        assert abs(sum(chances) - 1) < 1e-13
        behind, ahead = sorted((a, b), key=lambda arm: arm.mean)
        small = behind.mean * greater(Beta(behind.a + 1, behind.b), ahead)
        small -= ahead.mean * greater(behind, Beta(ahead.a + 1, ahead.b))
        losses = small + ahead.mean - behind.mean, small
        yield *first, *second, *chances, *(losses if behind is a else losses[::-1])


def contrasts():
    """A difference b - a or lift b / a - 1, and the chance of one no greater."""

    def at(x):
        return -mp.inf if x <= 0 else mp.inf if x >= 1 else log_odds(x)

    def below(a, b, to_b, to_a):
        over_a, over_b = (a, b, to_b, to_a, 0), (b, a, to_a, to_b, 1)
        over, other, to, back, side = over_a if a.sd < b.sd else over_b
        knots = over.knots()
        kinks = [at(back(mp.mpf(end))) for end in (0, 1)]
        knots += [t for t in kinks if min(knots) < t < max(knots)]
        return integrate(lambda t: over.density(t) * other.tails(at(to(rate(t))))[side], knots)

    yield "alpha_a", "beta_a", "alpha_b", "beta_b", "is_lift", "value", "below"
    for first, second in PAIRS[:-2]:
        a, b = Beta(*first), Beta(*second)
        difference = float(b.mean - a.mean - mp.hypot(a.sd, b.sd) / 2)
        chance = below(a, b, lambda x: x + difference, lambda x: x - difference)
        yield *first, *second, 0, difference, chance
        lift = float(b.mean / a.mean * mp.exp(mp.hypot(a.sd / a.mean, b.sd / b.mean)) - 1)
        ratio = 1 + mp.mpf(lift)
        yield *first, *second, 1, lift, below(a, b, lambda x: x * ratio, lambda x: x / ratio)


def best():
    yield "group", "alpha", "beta", "best"
    for group, pairs in enumerate(ARMS):
        arms = [Beta(*pair) for pair in pairs]
        knots = [t for arm in arms for t in arm.knots()]
        for pair, arm in zip(pairs, arms):
            others = [other for other in arms if other is not arm]
            low, high = min(arm.knots()), max(arm.knots())
            f = lambda t: arm.density(t) * mp.fprod(other.tails(t)[0] for other in others)
            yield group, *pair, integrate(f, [t for t in knots if low <= t <= high])


def predictive():
    """The mass by its closed form and the lower tail by summing it."""
    yield "alpha", "beta", "trials", "successes", "pmf", "cdf"
    for a, b, m, counts in [
        (13, 38, 20, (0, 5, 19)),
        (0.5, 0.5, 1000, (0, 500, 999)),
        (0.001, 25, 50, (0, 3)),
        (0.5, 1e9 + 0.5, 10**9, (0, 1, 12)),
        (1e8 + 1, 9e8 + 1, 5000, (200, 500, 560)),
        (3, 1e12, 10**15, (10, 3000)),
        (1e15, 1e15, 10, (0, 4)),
    ]:
        ln_beta = lambda p, q: mp.loggamma(p) + mp.loggamma(q) - mp.loggamma(p + q)
        p, q = mp.mpf(a), mp.mpf(b)
        mass = lambda k: mp.binomial(m, k) * mp.exp(ln_beta(p + k, q + m - k) - ln_beta(p, q))
        for k in counts:
            yield a, b, m, k, mass(k), mp.fsum(map(mass, range(k + 1)))


if __name__ == "__main__":
    for table in (shapes, predictive, comparisons, best, contrasts):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with open(pathlib.Path(__file__).with_name(table.__name__ + ".csv"), "w", 1) as file:
                for row in table():
                    cells = [float(cell) if isinstance(cell, mp.mpf) else cell for cell in row]
                    csv.writer(file, lineterminator="\n").writerow(cells)
