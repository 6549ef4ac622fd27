"""Writes references.csv: python tests/tallies/references.py > tests/tallies/references.csv

Each line has the four cells of a table [[a, b], [c, d]], and the lower and upper tail of a test.
"""

from scipy import stats

Table = tuple[int, int, int, int]

FISHER: list[Table] = [
    (151, 2_229, 120, 2_280),
    (0, 700, 9, 800),
    (100_030_000, 1_899_970_000, 100_000_000, 1_900_000_000),
    (1_000_090_000, 999_910_000, 1_000_000_000, 1_000_000_000),
    (30, 1_999_999_970, 12, 1_999_999_988),
]
MCNEMAR: list[Table] = [
    (794, 150, 86, 570),
    (10**14, 30, 12, 10**14),
    (10**12, 50_020_000, 50_000_000, 7),
]


def fisher(a: int, b: int, c: int, d: int) -> list[float]:
    """The tails of a, given all the margins."""
    law = stats.hypergeom(a + b + c + d, a + c, a + b)
    return [float(law.cdf(a)), float(law.sf(a - 1))]


def mcnemar(b: int, c: int) -> list[float]:
    """The tails of b, given b + c."""
    law = stats.binom(b + c, 0.5)
    return [float(law.cdf(b)), float(law.sf(b - 1))]


def main() -> None:
    print("test,a,b,c,d,less,greater")
    for table in FISHER:
        print("fisher", *table, *fisher(*table), sep=",")
    for table in MCNEMAR:
        print("mcnemar", *table, *mcnemar(table[1], table[2]), sep=",")


if __name__ == "__main__":
    main()
