//! Random changes that bring a batch of replicates to their exact totals.
//!
//! A change tries uniform picks until one suits it. Taking all replicates' changes in turn, round
//! after round, gives the same law as finishing one at a time, and has no branch to mispredict.

use crate::random::{picks::Picks, stream::Stream, words::Radix};

#[derive(Default)]
pub(crate) struct Corrections {
    /// The first `len` entries say whose each outstanding change is.
    owners: Vec<u32>,
    len: usize,
    picks: Picks,
}

impl Corrections {
    #[inline(always)]
    pub fn push(&mut self, owner: u32, changes: usize) {
        // Writing a fixed number of entries is faster than writing just enough.
        const USUAL: usize = 32;
        if self.owners.len() < self.len + changes + USUAL {
            self.owners.resize(2 * (self.len + changes + USUAL), 0);
        }
        self.owners[self.len..][..USUAL].fill(owner);
        if changes > USUAL {
            self.owners[self.len..][..changes].fill(owner);
        }
        self.len += changes;
    }

    /// Makes every change. `attempt` gets its owner and a pick, and tells whether that suited.
    #[inline(always)]
    pub fn settle(
        &mut self,
        rng: &mut Stream,
        radix: &Radix,
        mut attempt: impl FnMut(usize, usize) -> bool,
    ) {
        const SETTLED: u32 = u32::MAX;
        while self.len > 0 {
            let picks = self.picks.take(rng, radix, self.len, self.len);
            let (owners, mut left) = (&mut self.owners[..self.len], 0);
            for (owner, &pick) in owners.iter_mut().zip(picks) {
                *owner |= SETTLED * u32::from(attempt(*owner as usize, pick as usize));
            }
            // In the loop above, this would make each attempt wait for the one before it.
            for entry in 0..owners.len() {
                let owner = owners[entry];
                owners[left] = owner;
                left += usize::from(owner != SETTLED);
            }
            self.len = left;
        }
    }
}
