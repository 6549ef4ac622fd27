//! The public face of a figure.

use std::path::Path;
use std::{fmt, fs, io};

use super::render::svg;
use super::scene::{CRIMSON, LEVEL, Mark, Scene};
use crate::beta_binomial::posterior::BetaBinomial;
use crate::bootstrap::replicates::Replicates;
use crate::hypothesis::result::TestResult;
use crate::interval::Interval;

/// A picture of a test, bootstraps or posteriors, as SVG. It needs the `plot` feature.
///
/// Every result can be drawn, so only [`save`](Figure::save) can fail. The figure is 720 pixels
/// wide and has its own white background, so it reads on dark pages too. Text stays text, in the
/// viewer's sans-serif font; what is too long is wrapped, and past three lines cut short.
/// Axes resolve magnitudes from 10<sup>-300</sup> to 10<sup>306</sup>.
///
/// ```
/// use reshuffle::{Figure, prelude::*};
///
/// let test = HypothesisTest::new(&Count::new(140, 250)?, SuccessRate(0.5)).run(Successes)?;
/// let svg = Figure::test(&test).title("Is the coin fair?").x_label("Heads").to_svg();
/// assert!(svg.starts_with("<svg") && svg.contains("p = 0.06642"));
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a figure is not drawn until `to_svg` or `save` is called"]
pub struct Figure {
    title: String,
    x_label: String,
    y_label: String,
    scene: Scene,
}

impl Figure {
    fn new([title, x_label, y_label]: [&str; 3], scene: Scene) -> Self {
        Figure { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), scene }
    }

    /// The null distribution, the observed value, and the outcomes that the p-value counted.
    ///
    /// The bars are those of [`TestResult::histogram`]. A two-sided test shades the one tail that
    /// it doubled.
    pub fn test(test: &TestResult) -> Self {
        Figure::new(["Null distribution", "Test statistic", "Probability"], super::bars::test(test))
    }

    /// The replicates, the estimate, and the default 95% interval or the reason there is none.
    pub fn bootstrap(replicates: &Replicates) -> Self {
        Figure::new(
            BOOTSTRAP_LABELS,
            super::bars::bootstrap(replicates, replicates.interval(LEVEL)),
        )
    }

    /// As [`bootstrap`](Figure::bootstrap), with an interval of your own level and method.
    pub fn bootstrap_with(replicates: &Replicates, interval: Interval) -> Self {
        Figure::new(BOOTSTRAP_LABELS, super::bars::bootstrap(replicates, Ok(interval)))
    }

    /// A forest plot: one labelled row for each result, with its estimate and its default 95%
    /// interval or the reason there is none.
    ///
    /// The rows share one axis, so give them one unit, as a [`Lift`](crate::Lift) does. A line marks
    /// 0 if the axis holds it. The figure grows taller with its rows.
    ///
    /// ```
    /// use reshuffle::{Figure, prelude::*};
    ///
    /// let times: Vec<f64> = (1..=50).map(|i| f64::from(i).sqrt()).collect();
    /// let [mean, median] = Bootstrap::new(&times).run((Mean, Median))?;
    /// let figure = Figure::intervals([("mean", &mean), ("median", &median)]).x_label("Seconds");
    /// assert!(figure.to_svg().contains("median"));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn intervals<'a>(
        rows: impl IntoIterator<Item = (impl fmt::Display, &'a Replicates)>,
    ) -> Self {
        let rows = rows.into_iter().map(|(label, result)| (label.to_string(), result));
        Figure::new(["Estimates and intervals", "Estimate", ""], super::forest::forest(rows))
    }

    /// Belief as evidence accumulates, from the prior to the final posterior, with the latter's
    /// mode and equal-tailed 95% interval. One posterior alone will do.
    ///
    /// The axis follows the final posterior. Of the steps between, at most 12 are drawn, evenly
    /// spaced.
    ///
    /// ```
    /// use reshuffle::{Figure, prelude::*};
    ///
    /// let prior = BetaBinomial::uniform();
    /// let days = [Count::new(3, 10)?, Count::new(2, 14)?, Count::new(7, 25)?];
    /// let steps = [prior].into_iter().chain(prior.update_each(days));
    /// let svg = Figure::posterior(steps).true_value(0.25).to_svg();
    /// assert!(svg.contains("95% interval 0.1463 to 0.3817"));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn posterior(steps: impl IntoIterator<Item = BetaBinomial>) -> Self {
        Figure::new(POSTERIOR_LABELS, super::densities::steps(&Vec::from_iter(steps), None))
    }

    /// As [`posterior`](Figure::posterior), with another interval of the final posterior, such as
    /// its [`hdi`](BetaBinomial::hdi).
    pub fn posterior_with(
        steps: impl IntoIterator<Item = BetaBinomial>,
        interval: Interval,
    ) -> Self {
        Figure::new(
            POSTERIOR_LABELS,
            super::densities::steps(&Vec::from_iter(steps), Some(interval)),
        )
    }

    /// Named posteriors overlaid, each with its equal-tailed 95% interval. Colours repeat after
    /// eight.
    ///
    /// ```
    /// use reshuffle::{Figure, prelude::*};
    ///
    /// let old = BetaBinomial::uniform().update(Count::new(120, 2400)?);
    /// let new = BetaBinomial::uniform().update(Count::new(151, 2380)?);
    /// assert!(Figure::arms([("old", old), ("new", new)]).to_svg().contains("new: 95% interval"));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn arms(arms: impl IntoIterator<Item = (impl fmt::Display, BetaBinomial)>) -> Self {
        let arms = arms.into_iter().map(|(name, posterior)| (name.to_string(), posterior));
        Figure::new(POSTERIOR_LABELS, super::densities::arms(&Vec::from_iter(arms)))
    }

    /// Replaces the title. An empty one takes no room.
    pub fn title(self, title: impl Into<String>) -> Self {
        Figure { title: title.into(), ..self }
    }

    /// Replaces the label of the horizontal axis.
    pub fn x_label(self, label: impl Into<String>) -> Self {
        Figure { x_label: label.into(), ..self }
    }

    /// Replaces the label of the vertical axis.
    pub fn y_label(self, label: impl Into<String>) -> Self {
        Figure { y_label: label.into(), ..self }
    }

    /// Marks a known true value with a dashed line, or with an arrow if it is far off the axis.
    pub fn true_value(mut self, value: f64) -> Self {
        // `Debug` gives the fewest digits that identify the value, and an exponent if it needs one.
        let label = format!("true value {value:?}");
        self.scene.marks.push(Mark { value, colour: CRIMSON, is_dashed: true, label });
        self
    }

    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        svg([&self.title, &self.x_label, &self.y_label], &self.scene)
    }

    /// Writes the SVG document to a file, replacing any that is there.
    ///
    /// # Errors
    ///
    /// Those of [`std::fs::write`]; the folder must exist.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        fs::write(path, self.to_svg())
    }
}

const BOOTSTRAP_LABELS: [&str; 3] = ["Bootstrap distribution", "Estimate", "Share of resamples"];
const POSTERIOR_LABELS: [&str; 3] = ["Posterior distribution", "Rate", "Density"];

impl fmt::Debug for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Figure").field("title", &self.title).finish_non_exhaustive()
    }
}
