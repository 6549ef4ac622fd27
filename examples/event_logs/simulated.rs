//! An endless log in which users differ in how often they come and how readily they click.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub const ARMS: [&str; 2] = ["control", "treatment"];
pub const LIFT: f64 = 0.02;

pub struct Event {
    pub user: u64,
    /// A position in [`ARMS`].
    pub arm: usize,
    pub clicks: u32,
    pub views: u32,
}

pub fn events(users: u64) -> impl Iterator<Item = Event> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    std::iter::repeat_with(move || {
        // Users with low numbers come more often.
        let user = rng.random_range(0..users).min(rng.random_range(0..users));
        // A user's traits follow from their number, so no table of users is needed.
        let mut traits = SplitMix64::seed_from_u64(user);
        let arm = usize::from(traits.random_bool(0.5));
        let chance = 0.3 * traits.random::<f64>().powi(2) * (1.0 + LIFT * arm as f64);
        let views = rng.random_range(1..=4);
        let clicks = (0..views).map(|_| u32::from(rng.random_bool(chance))).sum();
        Event { user, arm, clicks, views }
    })
}
