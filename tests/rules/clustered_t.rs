//! A studentized test of clusters is the test of one aggregated row for each cluster.

use reshuffle::prelude::*;

use crate::common::*;

/// A cluster, a stratum, and two values.
type Row = (usize, usize, f64, f64);

/// Clusters of 1 to 4 rows, whose rows share an effect.
fn clustered(clusters: usize, seed: u64) -> Vec<Row> {
    let (effects, noise) = (normal(clusters, seed), normal(8 * clusters, seed + 100));
    let places = (0..clusters).flat_map(|cluster| vec![cluster; 1 + cluster * 3 % 4]);
    let row =
        |(c, noise): (usize, &[f64])| (c, c % 2, 50.0 + effects[c] + noise[0], 49.0 + noise[1]);
    places.zip(noise.chunks(2)).map(row).collect()
}

/// Each cluster's stratum, two totals and size.
fn aggregated(rows: &[Row]) -> Vec<[f64; 4]> {
    let add =
        |sum: [f64; 4], row: &Row| [row.1 as f64, sum[1] + row.2, sum[2] + row.3, sum[3] + 1.0];
    rows.chunk_by(|a, b| a.0 == b.0).map(|rows| rows.iter().fold([0.0; 4], add)).collect()
}

fn assert_same(ours: &TestResult, expected: &TestResult) {
    assert!(ours.is_exact() && expected.is_exact());
    assert_within(ours.observed(), expected.observed(), 1e-6);
    assert_eq!(ours.p_value(), expected.p_value());
}

#[test]
fn means_and_ratios_take_their_standard_error_from_cluster_totals() -> Outcome {
    for seed in 0..10 {
        let (a, b) = (clustered(5, seed), clustered(8, seed + 10));
        let b = Vec::from_iter(b.into_iter().map(|row| (row.0 + 100, row.1, row.2, row.3)));
        let (rows, totals) =
            (TwoSample::new(&a, &b), TwoSample::new(&aggregated(&a), &aggregated(&b)));
        let by_cluster = || HypothesisTest::new(&rows, Permutation).cluster_by(|row| row.0);
        let by_total = || HypothesisTest::new(&totals, Permutation);
        let over = |k: usize| {
            Studentized(Difference(from_means(move |t: &[f64; 4]| [t[1], t[k]], |[x, y]| x / y)))
        };
        let mean = Studentized(Difference(Of(Mean, |row: &Row| row.2)));
        let ratio = Studentized(Difference(from_means(|row: &Row| [row.2, row.3], |[x, y]| x / y)));
        assert_same(&by_cluster().run(mean)?, &by_total().run(over(3))?);
        assert_same(&by_cluster().run(ratio)?, &by_total().run(over(2))?);
        let (simulated, exact) = (by_cluster().monte_carlo().run(mean)?, by_cluster().run(mean)?);
        // Five standard deviations: a false alarm once in 170,000 runs of the ten seeds.
        assert_within(simulated.p_value(), exact.p_value(), 5.0 * simulated.monte_carlo_error());
        // A closure beside it moves the whole run to the plain path.
        assert_same(&by_cluster().run((mean, |_: &TwoSample<Row>| 0.0))?[0], &exact);
    }
    Ok(())
}

/// Strata centre each row, which is the same as centring the totals if the clusters are of one size.
#[test]
fn equal_clusters_in_strata_do_too() -> Outcome {
    let row = |(i, x): (usize, f64)| (i / 3, i / 3 % 2, x + 9.0 * (i / 3 % 2) as f64, 0.0);
    for seed in 0..10 {
        let all: Vec<Row> = normal(39, seed).into_iter().enumerate().map(row).collect();
        let (a, b) = all.split_at(15);
        let (rows, totals) = (TwoSample::new(a, b), TwoSample::new(&aggregated(a), &aggregated(b)));
        let by_cluster = HypothesisTest::new(&rows, Permutation).cluster_by(|row| row.0);
        let by_total = HypothesisTest::new(&totals, Permutation).stratify_by(|t| t[0] as u8);
        assert_same(
            &by_cluster
                .stratify_by(|row| row.1)
                .run(Studentized(Difference(Of(Mean, |row: &Row| row.2))))?,
            &by_total.run(Studentized(Difference(Of(Mean, |t: &[f64; 4]| t[1]))))?,
        );
    }
    Ok(())
}

#[test]
fn swapped_clusters_do_too() -> Outcome {
    let rows = clustered(9, 1);
    let pairs: Vec<_> = rows.iter().map(|row| ((row.0, row.2), (row.0, row.3))).collect();
    let gap = Of(Mean, |(a, b): &((usize, f64), (usize, f64))| a.1 - b.1);
    let ours =
        HypothesisTest::new(&pairs, PairSwap).cluster_by(|pair| pair.0.0).run(Studentized(gap))?;
    let totals: Vec<_> = aggregated(&rows).iter().map(|t| ([t[1], t[3]], [t[2], t[3]])).collect();
    let gap = from_means(|(a, b): &([f64; 2], [f64; 2])| [a[0] - b[0], a[1]], |[gap, n]| gap / n);
    assert_same(&ours, &HypothesisTest::new(&totals, PairSwap).run(Studentized(gap))?);
    Ok(())
}
