//! Records with clusters and strata, and the ways to resample them.

use reshuffle::TwoSample;

use crate::common::Shape;

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub x: f64,
    pub y: f64,
    pub cluster: usize,
    pub stratum: usize,
}

/// One type for all fields keeps the build short.
pub type Field = fn(&Row) -> f64;
pub const X: Field = |row| row.x;
pub const Y: Field = |row| row.y;
pub const XY: fn(&Row) -> (f64, f64) = |row| (row.x, row.y);
pub const TERMS: fn(&Row) -> [f64; 2] = |row| [row.x, row.y];
pub const QUOTIENT: fn([f64; 2]) -> f64 = |[x, y]| x / y;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Design {
    Rows,
    /// One stratum of most rows, one of a fifth, and one of a tenth.
    LargeStrata,
    /// Strata of 2, 3 and 5 rows.
    TinyStrata,
    /// Clusters of 1, 2 and 3 rows.
    Clusters,
    ClustersInStrata,
    Blocks(usize),
}

pub const KEYED: [Design; 5] = [
    Design::Rows,
    Design::LargeStrata,
    Design::TinyStrata,
    Design::Clusters,
    Design::ClustersInStrata,
];

impl Design {
    /// The cluster and the stratum of a row. Neither lies in one stretch of rows.
    pub fn keys(self, row: usize) -> (usize, usize) {
        let cluster = row / 6 * 3 + [0, 1, 0, 2, 0, 1][row % 6];
        match self {
            Design::Rows | Design::Blocks(_) => (row, 0),
            Design::LargeStrata => (row, [0, 1, 0, 0, 2, 0, 0, 1, 0, 0][row % 10]),
            Design::TinyStrata => (row, row / 10 * 3 + [0, 1, 0, 2, 0, 1, 2, 0, 1, 0][row % 10]),
            Design::Clusters => (cluster, 0),
            Design::ClustersInStrata => (cluster, usize::from(cluster % 4 == 1)),
        }
    }

    /// `y` is positive, and has ties where `x` has.
    pub fn rows(self, shape: Shape, len: usize, seed: u64) -> Vec<Row> {
        let row = |(row, x): (usize, f64)| {
            let (cluster, stratum) = self.keys(row);
            Row { x, y: 2.0 + (x * 1.3).sin() + 0.2 * x + (row % 2) as f64, cluster, stratum }
        };
        shape.values(len, seed).into_iter().enumerate().map(row).collect()
    }
}

/// Two samples that share no cluster, although each numbers its own from 0.
pub fn apart(a: &[Row], b: &[Row]) -> TwoSample<Row> {
    let renumbered = b.iter().map(|row| Row { cluster: row.cluster + 1_000_000, ..*row });
    TwoSample::new(a, &Vec::from_iter(renumbered))
}

/// The sum of `x` in each unit of each stratum.
pub fn unit_totals(rows: &[Row]) -> Vec<Vec<f64>> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| (row.stratum, row.cluster));
    let totals = |stratum: &[Row]| {
        stratum.chunk_by(|a, b| a.cluster == b.cluster).map(|c| c.iter().map(X).sum()).collect()
    };
    rows.chunk_by(|a, b| a.stratum == b.stratum).map(totals).collect()
}

/// Bootstraps rows, or samples of rows, under a design.
macro_rules! bootstrap {
    ($data:expr, $design:expr, $resamples:expr, $statistic:expr) => {{
        let boot = Bootstrap::new($data).resamples($resamples).drop_undefined();
        match $design {
            Design::Rows => boot.run($statistic),
            Design::Blocks(length) => boot.blocks(length).run($statistic),
            _ => boot.cluster_by(|row| row.cluster).stratify_by(|row| row.stratum).run($statistic),
        }
        .unwrap()
    }};
}

/// Simulates a permutation test under a design.
macro_rules! permute {
    ($data:expr, $design:expr, $resamples:expr, $statistic:expr) => {{
        let test = HypothesisTest::new($data, Permutation).resamples($resamples);
        let test = test.monte_carlo().drop_undefined();
        match $design {
            Design::Rows => test.run($statistic),
            _ => test.cluster_by(|row| row.cluster).stratify_by(|row| row.stratum).run($statistic),
        }
        .unwrap()
    }};
}

pub(crate) use {bootstrap, permute};
