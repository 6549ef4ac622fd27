//! A null model from a closure.

use super::model::NullModel;
use crate::random::stream::Stream;

/// A null model from a closure, which works as [`NullModel::simulate`] does.
///
/// ```
/// use rand::RngExt;
/// use reshuffle::prelude::*;
///
/// let fair_coin = Simulation::new("a fair coin", |_: &[bool], rng, out| out.fill_with(|| rng.random()));
/// let switches = |tosses: &[bool]| tosses.windows(2).filter(|w| w[0] != w[1]).count() as f64;
/// let tosses: Vec<bool> = (0..20).map(|i| i % 2 == 0).collect();
/// assert!(HypothesisTest::new(&tosses, fair_coin).run(switches)?.p_value() < 0.01);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Simulation<F> {
    name: String,
    simulate: F,
}

impl<F> Simulation<F> {
    /// `name` states the hypothesis in printed results. The closure's first argument needs its type.
    pub fn new<D: ?Sized + ToOwned>(name: impl Into<String>, simulate: F) -> Self
    where
        F: Fn(&D, &mut Stream, &mut D::Owned) + Sync,
    {
        Simulation { name: name.into(), simulate }
    }
}

impl<D: ?Sized + ToOwned, F: Fn(&D, &mut Stream, &mut D::Owned) + Sync> NullModel<D>
    for Simulation<F>
{
    fn simulate(&self, observed: &D, rng: &mut Stream, out: &mut D::Owned) {
        (self.simulate)(observed, rng, out);
    }

    fn name(&self) -> String {
        self.name.clone()
    }
}
