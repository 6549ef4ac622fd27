//! The random sum, and the tail of it, that the exact methods are asked about.

/// Which values enter the sum.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Subset(usize),
    CoinFlips,
}

impl Draw {
    /// The size of a subset. Coin flips ignore the count, for which 0 serves.
    pub(super) fn required_count(self) -> usize {
        match self {
            Draw::Subset(chosen) => chosen,
            Draw::CoinFlips => 0,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Tail {
    Lower = -1,
    Upper = 1,
}

pub(super) const OUTLINE_POINTS: usize = 4096;
