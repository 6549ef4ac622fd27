//! The figures, read back as XML.

use super::*;
use reshuffle::Figure;
use roxmltree::{Document, Node};

pub fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

/// Checks that all is on the page and returns the text. The file is left for a person to see.
#[track_caller]
pub fn text_of(name: &str, figure: &Figure) -> String {
    let path = format!("{}/{name}.svg", env!("CARGO_TARGET_TMPDIR"));
    figure.save(&path).unwrap();
    let svg = std::fs::read_to_string(path).unwrap();
    let document = Document::parse(&svg).unwrap();
    let numbers = |list: &str| Vec::from_iter(list.split([' ', ',']).flat_map(str::parse::<f64>));
    let page = numbers(document.root_element().attribute("viewBox").unwrap());
    let mut lines = Vec::new();
    for node in document.root_element().children().filter(Node::is_element) {
        let points = match node.tag_name().name() {
            "polyline" | "polygon" => numbers(node.attribute("points").unwrap()),
            "rect" | "text" => vec![number(node, "x"), number(node, "y")],
            other => panic!("{name} has a <{other}>"),
        };
        let is_on_page = |xy: &[f64]| (0..2).all(|i| (0.0..=page[2 + i]).contains(&xy[i]));
        assert!(points.chunks(2).all(is_on_page), "{name}: {node:?}");
        lines.extend(node.text().map(str::trim));
    }
    assert!(svg.len() < 100_000 && !svg.contains("NaN"), "{name}");
    lines.join(" ")
}

#[test]
fn every_test_is_drawn_with_its_p_value() -> Result<(), Error> {
    for (side, tail) in TAILS.into_iter().chain([Alternative::FartherFrom(0.0)]).enumerate() {
        for (name, test) in tests(tail)? {
            let line = test.to_string();
            let p = &line[line.find(", p ").unwrap() + 2..line.find(" (").unwrap()];
            assert!(text_of(&format!("test_{side}_{name}"), &Figure::test(&test)).contains(p));
        }
    }
    Ok(())
}

#[test]
fn the_shaded_area_is_the_p_value() -> Result<(), Error> {
    for (heads, spins) in [(7, 10), (130, 250), (10_060, 20_000), (5_001_000, 10_000_000)] {
        for tail in
            [Alternative::Greater, Alternative::Less, Alternative::FartherFrom(spins as f64 / 2.0)]
        {
            let test = coin(heads, spins, tail)?;
            let svg = Figure::test(&test).to_svg();
            let document = Document::parse(&svg).unwrap();
            // Bars come after the first grid line, and so after the legend's keys.
            let nodes = document
                .descendants()
                .skip_while(|node| node.attribute("stroke") != Some("#E6E9EE"));
            let (mut areas, mut last_right) = ([0.0; 2], None);
            for bar in
                nodes.filter(|node| node.has_tag_name("rect") && number(*node, "opacity") == 1.0)
            {
                let area = number(bar, "width") * number(bar, "height");
                let (left, is_shaded) =
                    (number(bar, "x"), bar.attribute("fill") == Some("#D95F0E"));
                let lies_on_last = last_right
                    .replace(left + number(bar, "width"))
                    .is_some_and(|right| left < right);
                areas[0] += if is_shaded { area } else { 0.0 };
                areas[1] += if lies_on_last { 0.0 } else { area };
            }
            assert!((areas[0] / areas[1] - test.p_value()).abs() < 0.004, "{areas:?} for {test}");
        }
    }
    Ok(())
}

#[test]
fn a_bootstrap_shows_its_interval_or_why_it_has_none() -> Result<(), Error> {
    for (name, boot) in bootstraps()? {
        let expected = boot.interval(0.95).map_or("No 95% interval: ".into(), |i| i.to_string());
        assert!(
            text_of(&format!("boot_{name}"), &Figure::bootstrap(&boot)).contains(&expected),
            "{name}"
        );
    }
    let boot = Bootstrap::new(&[1.0, 2.0, 4.0]).run(Mean)?;
    let interval = boot.interval_with(0.8, Method::Normal)?;
    assert!(
        text_of("boot_with", &Figure::bootstrap_with(&boot, interval)).contains("80% interval")
    );
    Ok(())
}

#[test]
fn posteriors_are_drawn_at_any_size() -> Result<(), Error> {
    let priors = [
        BetaBinomial::jeffreys(),
        BetaBinomial::new(1e-100, 1e-100)?,
        BetaBinomial::new(90.0, 2.0)?,
    ];
    let (billion, most) = (10u64.pow(9), 10u64.pow(15));
    for (i, prior) in priors.into_iter().enumerate() {
        for (successes, trials) in
            [(0, 0), (0, 9), (0, billion), (billion / 4, billion), (most, most)]
        {
            let last = prior.update(Count::new(successes, trials)?);
            let text = text_of(
                &format!("posterior_{i}_{successes}_{trials}"),
                &Figure::posterior([prior, last]),
            );
            assert!(text.contains(&last.credible_interval(0.95)?.to_string()));
        }
    }
    let steps = Vec::from_iter(priors[0].update_each([Count::new(1, 4)?; 5_000]));
    let figure = Figure::posterior_with(steps.clone(), steps[4_999].hdi(0.5)?).true_value(0.9);
    let text = text_of("posterior_steps", &figure);
    assert!(text.contains("50% interval") && text.contains("true value 0.9 (off the axis)"));
    assert!(text.contains("0.245 0.250 0.255") || text.contains("0.24 0.25 0.26"), "{text}");
    assert!(text_of("posterior_none", &Figure::posterior([])).contains("no posteriors"));

    let arms = (1..=10).map(|arm| (arm, steps[40].update(Count::new(arm * 9, 100).unwrap())));
    assert!(text_of("arms", &Figure::arms(arms)).contains("10: 95% interval"));
    Ok(())
}

#[test]
fn text_stays_text() -> Result<(), Error> {
    let markup = r#"<script>a & b</script> "c" 'd' ]]> &amp;"#;
    let arms = Figure::arms([(markup, BetaBinomial::uniform())]);
    let figure = arms.title(markup).x_label(markup).y_label("a\0b\u{1b}c\nd\u{ffff}e");
    let text = text_of("text_markup", &figure);
    assert_eq!(text.matches(markup).count(), 3);
    assert!(text.contains("a b c d e"));

    for (name, long) in [("words", "Many Words "), ("unbroken", "W"), ("wide", "統計")] {
        let long = long.repeat(500);
        let arms = Figure::arms([(&long, BetaBinomial::jeffreys())]);
        let figure = arms.title(&long).x_label(&long).y_label(&long);
        assert_eq!(text_of(&format!("text_{name}"), &figure).matches('…').count(), 4);
    }
    Ok(())
}
