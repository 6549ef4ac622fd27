"""The Beta distribution in mpmath, for shapes at which mpmath.betainc does not converge.

Points are log-odds t, so that rates within 1e-1000 of 0 or 1 stay apart.
"""

import mpmath as mp
from mpmath.calculus.quadrature import GaussLegendre

mp.mp.dps = 50
RULE = GaussLegendre(mp.mp).calc_nodes(3, 200)  # 12 points


def rate(t):
    return 1 / (1 + mp.exp(-t))


def log_odds(x):
    return mp.log(x) - mp.log1p(-x)


def gauss(f, low, high):
    half = (high - low) / 2
    return half * mp.fsum(w * f(low + half * (1 + u)) for u, w in RULE)


def fraction(a, b, x):
    """DLMF 8.17.22, by Lentz's method."""
    c, d = mp.mpf(1), 1 / (1 - (a + b) * x / (a + 1))
    value, m = d, 0
    while True:
        m += 1
        k = a + 2 * m
        for term in (m * (b - m) * x / ((k - 1) * k), -(a + m) * (a + b + m) * x / (k * (k + 1))):
            d, c = 1 / (1 + term * d), 1 + term / c
            value *= c * d
        if abs(c * d - 1) < mp.mpf(10) ** (20 - mp.mp.dps):
            return value


class Beta:
    def __init__(self, a, b):
        self.a, self.b = a, b = mp.mpf(a), mp.mpf(b)
        self.ln_beta = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
        self.centre, self.spread = mp.log(a / b), mp.sqrt(1 / a + 1 / b)
        self.mean, self.sd = a / (a + b), mp.sqrt(a * b / (a + b + 1)) / (a + b)
        self.grid = {}

    def density(self, t):
        """Of the log-odds."""
        return mp.exp(self.a * t - (self.a + self.b) * mp.log(1 + mp.exp(t)) - self.ln_beta)

    def pdf(self, t):
        return self.density(t) / (rate(t) * rate(-t))

    def tails(self, t):
        """P(below t), P(above t)."""
        a, b = self.a, self.b
        if mp.isinf(t):
            return (mp.mpf(t > 0), mp.mpf(t < 0))
        if min(a, b) > 500 and abs(t - self.centre) < 8 * self.spread:
            # The fraction is slow here: integrate in from 8 spreads below the centre.
            cell = int(mp.nint((t - self.centre) / self.spread))
            below = self.below_cell(cell) + gauss(self.density, self.centre + cell * self.spread, t)
            return below, 1 - below
        if rate(t) < (a + 1) / (a + b + 2):
            below = self.density(t) * fraction(a, b, rate(t)) / a
            return below, 1 - below
        above = self.density(t) * fraction(b, a, rate(-t)) / b
        return 1 - above, above

    def below_cell(self, cell):
        if cell not in self.grid:
            t = self.centre + cell * self.spread
            if cell == -9:
                self.grid[cell] = self.tails(t)[0]
            else:
                middle = t - self.spread / 2
                mass = gauss(self.density, t - self.spread, middle) + gauss(self.density, middle, t)
                self.grid[cell] = self.below_cell(cell - 1) + mass
        return self.grid[cell]

    def knots(self):
        """Cuts that follow the density until it has fallen by 1e-30."""
        cuts, floor = [self.centre], self.density(self.centre) * mp.mpf(10) ** -30
        for sign in (-1, 1):
            t = self.centre
            while self.density(t) > floor:
                t += sign * max(2 * min(self.spread, 1), (abs(t) - 40) / 2)
                if abs(t) < 40 and (self.a + self.b) * rate(t) * rate(-t) < 0.01:
                    t += 2 * sign
                cuts.append(t)
        return cuts


def integrate(f, knots):
    """Halves every piece until that changes it by under 1e-14 of the whole."""
    knots = sorted(set(knots))
    pieces = [(low, high, gauss(f, low, high)) for low, high in zip(knots, knots[1:])]
    whole, total = mp.fsum(piece[2] for piece in pieces), 0
    while pieces:
        low, high, value = pieces.pop()
        if value <= whole * 1e-18:
            continue
        middle = (low + high) / 2
        left, right = gauss(f, low, middle), gauss(f, middle, high)
        if abs(left + right - value) < whole * 1e-14:
            total += left + right
        else:
            pieces += [(low, middle, left), (middle, high, right)]
    return total
