//! The rows of a true, ordered resample, for the plain path.

use std::ops::Range;

use super::units::{Resampling, runs_of};
use crate::random::{ordered::draw_each, picks::Picks, stream::Stream, words::Radix};

pub(crate) struct RowDrawer<'a> {
    pub scheme: &'a Resampling,
    /// Neighbouring strata of one size: their units, that size, and its radix.
    runs: Vec<(Range<usize>, usize, Radix)>,
    /// The rows of unit u are `members[starts[u]..starts[u + 1]]`.
    members: Vec<u32>,
    starts: Vec<u32>,
}

/// What a [`RowDrawer`] reuses from one resample to the next.
pub(crate) struct DrawerState {
    picks: Picks,
    rows: Vec<u32>,
    /// Samples that share their units each draw from their own copy of one stream.
    shared: Option<Stream>,
}

impl DrawerState {
    pub fn new(scheme: &Resampling, rng: &Stream) -> Self {
        DrawerState {
            picks: Picks::default(),
            rows: Vec::new(),
            shared: scheme.is_shared.then(|| rng.clone()),
        }
    }
}

impl<'a> RowDrawer<'a> {
    pub fn new(scheme: &'a Resampling) -> Self {
        let units = &scheme.units;
        let run = |(units, size)| (units, size, Radix::new(size));
        let mut drawer = RowDrawer { scheme, runs: vec![], members: vec![], starts: vec![] };
        // Independent rows are drawn without any of these.
        let Some(unit_of) = &units.unit_of else { return drawer };
        if scheme.block.is_some() {
            drawer.runs.push(run((0..units.rows, units.rows)));
            return drawer;
        }
        drawer.runs.extend(runs_of(&units.strata).map(run));
        drawer.starts = vec![0; units.count() + 1];
        unit_of.iter().for_each(|&unit| drawer.starts[unit as usize] += 1);
        (1..drawer.starts.len()).for_each(|unit| drawer.starts[unit] += drawer.starts[unit - 1]);
        drawer.members = vec![0; units.rows];
        for (row, &unit) in unit_of.iter().enumerate().rev() {
            drawer.starts[unit as usize] -= 1;
            drawer.members[drawer.starts[unit as usize] as usize] = row as u32;
        }
        drawer
    }

    /// The rows of one resample. `repeats` more will follow with these buffers.
    pub fn draw<'s>(
        &self,
        rng: &mut Stream,
        DrawerState { picks, rows, shared }: &'s mut DrawerState,
        repeats: usize,
    ) -> &'s [u32] {
        if self.scheme.units.unit_of.is_some() {
            self.draw_units(shared.as_mut().unwrap_or(rng), picks, rows, repeats);
        } else {
            rows.resize(self.scheme.units.rows, 0);
            draw_each(rng, rows.len(), rows, |place, row| *place = row as u32);
        }
        rows
    }

    fn draw_units(&self, rng: &mut Stream, picks: &mut Picks, rows: &mut Vec<u32>, repeats: usize) {
        let (n, radix) = (self.scheme.units.rows, &self.runs[0].2);
        rows.clear();
        if let Some(length) = self.scheme.block {
            let blocks = n.div_ceil(length);
            for &start in picks.take(rng, radix, blocks, blocks * repeats) {
                let end = start as usize + length;
                rows.extend(start..end.min(n) as u32);
                rows.extend(0..end.saturating_sub(n) as u32);
            }
            return rows.truncate(n);
        }
        for (units, size, radix) in &self.runs {
            let ahead = if self.runs.len() == 1 { units.len() * repeats } else { 0 };
            let strata = picks.take(rng, radix, units.len(), ahead).chunks(*size);
            for (first, picks) in units.clone().step_by(*size).zip(strata) {
                let drawn = picks.iter().map(|&pick| first + pick as usize);
                if self.scheme.units.is_clustered {
                    let members =
                        |unit: usize| self.starts[unit] as usize..self.starts[unit + 1] as usize;
                    drawn.for_each(|unit| rows.extend_from_slice(&self.members[members(unit)]));
                } else {
                    rows.extend(drawn.map(|unit| self.members[unit]));
                }
            }
        }
    }
}
