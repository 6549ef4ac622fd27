//! Fit input is answered, and input with one fault gets the error that names it.

use proptest::prelude::*;
use reshuffle::Error;
use reshuffle::prelude::*;

use crate::common::*;

/// A cluster, a stratum and a value.
type Row = (Option<usize>, usize, f64);
type Boxed = Box<dyn Estimator<TwoSample<Row>, Output = f64>>;

const VALUE: fn(&Row) -> f64 = |row| row.2;

#[derive(Debug, Clone, Copy)]
enum Fault {
    None,
    Infinity,
    NoCluster,
    OneCluster,
    TwoStrata,
}

impl Fault {
    /// Spoils one row of the second sample, or all of them, and returns the error that is due.
    fn apply(self, rows: &mut [Row], position: usize) -> Option<Error> {
        let sample = 1;
        Some(match self {
            Fault::None => return None,
            Fault::Infinity => {
                rows[position].2 = f64::INFINITY;
                Error::NonFiniteData { sample, position, value: f64::INFINITY }
            }
            Fault::NoCluster => {
                rows[position].0 = None;
                Error::MissingCluster { sample, position }
            }
            Fault::OneCluster => {
                let first = rows[0];
                rows.iter_mut().for_each(|row| (row.0, row.1) = (first.0, first.1));
                Error::SingleCluster { sample }
            }
            Fault::TwoStrata => {
                (rows[position].0, rows[position].1) = (rows[0].0, rows[0].1 + 1);
                Error::ClusterSpansStrata { sample, position }
            }
        })
    }
}

const FAULTS: [Fault; 4] = [Fault::Infinity, Fault::NoCluster, Fault::OneCluster, Fault::TwoStrata];

proptest! {
    #![proptest_config(crate::guarantees::seeded(40))]

    #[test]
    fn only_the_error_that_is_due(
        len in prop_oneof![3 => 100..1_000usize, 1 => Just(50_000)],
        (cluster_size, strata, is_shared) in (1..4usize, 1..4usize, any::<bool>()),
        (digits, exponent) in (0..=15, -100..=100),
        fault in prop_oneof![Just(Fault::None), prop::sample::select(&FAULTS[..])],
        place in 0.01..1.0,
        seed: u64,
    ) {
        let [a, mut b] = [0, 1].map(|side| {
            let row = |(i, x): (usize, f64)| {
                let cluster = i / cluster_size + if is_shared { 0 } else { side * len };
                let size = if i % 37 == 0 { exponent + digits } else { exponent };
                (Some(cluster), cluster % strata, x * 10f64.powi(size))
            };
            Vec::from_iter(normal(len, seed ^ side as u64).into_iter().enumerate().map(row))
        });
        let due = fault.apply(&mut b, (place * len as f64) as usize);
        let ab = TwoSample::new(&a, &b);
        let boot = Bootstrap::new(&ab).cluster_by(|row| row.0).stratify_by(|row| row.1).resamples(99);
        let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0).stratify_by(|row| row.1).resamples(99);
        let kinds: [fn() -> Boxed; 4] = [
            || Box::new(Difference(Of(Mean, VALUE))),
            || Box::new(Difference(Of(Median, VALUE))),
            || Box::new(Difference(Of(StdDev, VALUE))),
            || Box::new(Studentized(Difference(Of(Mean, VALUE)))),
        ];
        for (number, kind) in kinds.into_iter().enumerate() {
            let interval = boot.run(kind()).and_then(|boot| boot.interval(0.9));
            prop_assert_eq!(&interval.err(), &due, "bootstrap of statistic {}", number);
            prop_assert_eq!(&test.run(kind()).err(), &due, "test of statistic {}", number);
        }
    }
}
