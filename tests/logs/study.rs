//! Simulated users with a known click rate, for the tests and the bench.

use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, Binomial, LogNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use reshuffle::Error;
use reshuffle::prelude::*;

/// Each user's chance of a click is Beta(1, 4) whatever their views, so the true rate is its mean.
pub const RATE: f64 = 0.2;

/// The clicks and views of each user. Views are lognormal, so a few users hold many of them.
pub fn users(count: usize, seed: u64) -> Vec<[f64; 2]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (activity, chance) = (LogNormal::new(1.5f64, 1.0).unwrap(), Beta::new(1.0, 4.0).unwrap());
    let user = |_| {
        let views = rng.sample(activity).ceil();
        let clicks = Binomial::new(views as u64, rng.sample(chance)).unwrap();
        [rng.sample(clicks) as f64, views]
    };
    (0..count).map(user).collect()
}

/// Each study has its own salt, so that no one way of sharing buckets decides the result.
pub fn bucketed(users: &[[f64; 2]], seed: u64) -> Result<Buckets<2>, Error> {
    let mut buckets = Buckets::with_salt(&seed.to_string());
    (0u64..).zip(users).try_for_each(|(user, &row)| buckets.add(user, row))?;
    Ok(buckets)
}

/// The 95% intervals of one study, from buckets and from users.
pub fn intervals(count: usize, seed: u64) -> Result<[Interval; 2], Error> {
    let users = users(count, seed);
    let buckets = bucketed(&users, seed)?;
    let by_bucket = Bootstrap::new(&buckets).resamples(999).seed(seed);
    let by_bucket = by_bucket.run(of_means(|[clicks, views]| clicks / views))?;
    let by_user = Bootstrap::new(&users).resamples(999).seed(seed);
    let by_user =
        by_user.run(from_means(|&user: &[f64; 2]| user, |[clicks, views]| clicks / views))?;
    Ok([by_bucket.interval(0.95)?, by_user.interval(0.95)?])
}

/// Whether one A/A test rejects at 5%, with `percent` of the users in the smaller arm.
pub fn rejects(count: usize, percent: usize, seed: u64) -> Result<bool, Error> {
    let users = users(count, seed);
    let (few, many) = users.split_at(count * percent / 100);
    let ab = bucketed(few, seed)?.versus(bucketed(many, seed)?);
    let test = HypothesisTest::new(&ab, Permutation).resamples(199).seed(seed);
    let rate = of_means(|[clicks, views]| clicks / views);
    Ok(test.run(Difference(rate))?.p_value() <= 0.05)
}
