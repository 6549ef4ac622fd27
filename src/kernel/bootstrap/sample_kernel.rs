//! What a bootstrap kernel does for one sample.

use super::leave_out::{Share, VisitLeftOut};
use crate::kernel::terms::set::Terms;
use crate::plan::values::Series;
use crate::random::stream::Stream;

/// Both methods write their own sample's measures and let the others be.
pub(crate) trait SampleKernel: Send + Sync {
    /// Nanoseconds a replicate, roughly.
    fn cost(&self) -> f64;

    fn terms(&self) -> &Terms<'_>;

    fn draw(&self, rng: &mut Stream, len: usize, measures: &mut [Series<'static>]);

    /// Batches hold at most one tile of entries.
    fn jackknife(&self, share: Share, measures: &mut [Series<'static>], visit: &mut VisitLeftOut);
}
