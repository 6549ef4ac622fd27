//! Forest plots, and the intervals and bounds in other figures.

use super::figures::{number, text_of};
use super::*;
use reshuffle::Figure;
use roxmltree::Document;

fn metric(seed: u64) -> Result<Replicates, Error> {
    let shift = 0.2 * (seed % 5) as f64 - 0.3;
    let data = Vec::from_iter(noise(20 + 7 * seed as usize, seed).iter().map(|x| x + shift));
    Bootstrap::new(&data).resamples(999).run(Mean)
}

#[test]
fn every_row_is_drawn_to_one_scale() -> Result<(), Error> {
    for rows in [1, 5, 40] {
        let boots = (0..rows).map(metric).collect::<Result<Vec<_>, _>>()?;
        let figure = Figure::intervals((1..).map(|row| format!("metric {row}")).zip(&boots));
        assert!(text_of(&format!("forest_{rows}"), &figure).contains(&format!("metric {rows}")));

        let svg = figure.to_svg();
        let document = Document::parse(&svg).unwrap();
        let lines = document.descendants().filter(|n| n.attribute("stroke") == Some("#1F6FB8"));
        let points = lines.flat_map(|line| line.attribute("points").unwrap().split_whitespace());
        let drawn: Vec<f64> =
            points.map(|xy| xy.split(',').next().unwrap().parse().unwrap()).collect();
        let intervals = boots.iter().map(|boot| boot.interval(0.95).unwrap());
        let ends = Vec::from_iter(intervals.flat_map(|own| [own.low(), own.high()]));
        assert_eq!(drawn.len(), ends.len());
        let scale = (drawn[1] - drawn[0]) / (ends[1] - ends[0]);
        for (x, end) in drawn.iter().zip(&ends) {
            assert!((drawn[0] + scale * (end - ends[0]) - x).abs() < 5.0);
        }
    }
    Ok(())
}

#[test]
fn odd_rows_stay_on_the_page() -> Result<(), Error> {
    let (boot, refused) = (metric(3)?, Bootstrap::new(&noise(30, 1)).run(Quantile(0.99))?);
    let (long, markup) = ("Revenue per returning visitor ".repeat(9), "<b>a & b</b> ]]>");
    let unbroken = "W".repeat(99);
    let rows = [
        (&*long, &boot),
        (markup, &metric(9)?),
        ("p99", &refused),
        (&unbroken, &boot),
        ("", &boot),
    ];
    let text = text_of("forest_odd", &Figure::intervals(rows).true_value(0.1).y_label("Metric"));
    assert!(text.contains(markup) && text.contains("no interval: ") && text.contains('…'));

    let alone = Figure::intervals([("p99", &refused)]).y_label("A long label for a single row");
    assert!(text_of("forest_only_refused", &alone).contains("no interval: "));
    assert!(text_of("forest_none", &Figure::intervals([("", &boot); 0])).contains("no results"));
    let boots = bootstraps()?;
    text_of("forest_all", &Figure::intervals(boots.iter().map(|(name, boot)| (name, boot))));
    for (name, boot) in &boots {
        text_of(&format!("forest_{name}"), &Figure::intervals([(name, boot)]));
    }
    Ok(())
}

#[test]
fn an_interval_that_passes_the_replicates_is_shown_whole() -> Result<(), Error> {
    let boot = Bootstrap::new(&[1.0, 1.2, 1.5, 1.9, 2.0, 2.4, 3.0, 40.0]).run(Mean)?;
    let interval = boot.interval(0.95)?;
    assert!(boot.values().iter().all(|&value| value < interval.high()));
    let figure = Figure::bootstrap(&boot);
    text_of("boot_beyond", &figure);
    let svg = figure.to_svg();
    let document = Document::parse(&svg).unwrap();
    let band = document.descendants().find(|n| n.attribute("opacity") == Some("0.08")).unwrap();
    // The axis ends 22 pixels from the side, and a band that was cut would end there too.
    assert!(number(band, "x") + number(band, "width") < 6900.0);
    Ok(())
}

#[test]
fn a_p_value_at_its_floor_is_drawn_as_a_bound() -> Result<(), Error> {
    let apart = Vec::from_iter(noise(60, 1).iter().map(|x| x + 5.0));
    let test = HypothesisTest::new(&apart, SignFlip).monte_carlo().resamples(999).run(Mean)?;
    assert!(text_of("test_floor", &Figure::test(&test)).contains("p ≤ 0.002"));
    Ok(())
}
