//! Adaptive Gauss-Kronrod integration of non-negative functions.

/// Half of the 21-point Kronrod rule on [-1, 1]: each node, its weight, and its weight in the
/// 10-point Gauss rule inside it.
const RULE: [[f64; 3]; 11] = [
    [0.0, 0.1494455540029169, 0.0],
    [0.14887433898163122, 0.14773910490133849, 0.29552422471475287],
    [0.2943928627014602, 0.14277593857706009, 0.0],
    [0.4333953941292472, 0.13470921731147334, 0.26926671930999635],
    [0.5627571346686047, 0.12349197626206584, 0.0],
    [0.6794095682990244, 0.10938715880229764, 0.21908636251598204],
    [0.7808177265864169, 0.0931254545836976, 0.0],
    [0.8650633666889845, 0.07503967481091996, 0.1494513491505806],
    [0.9301574913557082, 0.054755896574351995, 0.0],
    [0.9739065285171717, 0.032558162307964725, 0.06667134430868814],
    [0.9956571630258081, 0.011694638867371874, 0.0],
];

/// The relative error allowed to the Gauss rule. The Kronrod rule, which gives the result, is
/// some digits better.
const TOLERANCE: f64 = 1e-9;

/// Bounds the work where rounding noise keeps the two rules apart.
const MAX_SPLITS: usize = 100;

/// The share of an integral that may be left out in each tail.
const NEGLIGIBLE: f64 = 1e-13;

/// Tripling this often spans the widest tail from the finest scale.
const MAX_STEPS: usize = 300;

struct Panel {
    low: f64,
    high: f64,
    value: f64,
    error: f64,
}

impl Panel {
    fn new(f: &impl Fn(f64) -> f64, low: f64, high: f64) -> Self {
        let (mut kronrod, mut gauss) = (0.0, 0.0);
        for [t, kronrod_weight, gauss_weight] in nodes(low, high) {
            let height = f(t);
            kronrod += kronrod_weight * height;
            gauss += gauss_weight * height;
        }
        Panel { low, high, value: kronrod, error: (kronrod - gauss).abs() }
    }
}

fn nodes(low: f64, high: f64) -> impl Iterator<Item = [f64; 3]> {
    let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
    let left = RULE[1..].iter().map(|&[node, kronrod, gauss]| [-node, kronrod, gauss]);
    left.chain(RULE)
        .map(move |[node, kronrod, gauss]| [middle + half * node, half * kronrod, half * gauss])
}

/// A range cut finely enough to integrate one function.
pub(crate) struct Quadrature(Vec<Panel>);

impl Quadrature {
    /// Starts from the panels between ascending `knots`, which must not hide a feature of `f`
    /// much narrower than themselves, and splits the worst until the error is small.
    pub(crate) fn new(f: impl Fn(f64) -> f64, knots: &[f64]) -> Self {
        let mut panels: Vec<_> = knots.windows(2).map(|w| Panel::new(&f, w[0], w[1])).collect();
        for _ in 0..MAX_SPLITS {
            let value: f64 = panels.iter().map(|panel| panel.value).sum();
            let error: f64 = panels.iter().map(|panel| panel.error).sum();
            let worst = panels.iter_mut().max_by(|p, q| p.error.total_cmp(&q.error));
            let Some(worst) = worst.filter(|_| error > TOLERANCE * value + f64::MIN_POSITIVE)
            else {
                break;
            };
            let (low, middle, high) = (worst.low, worst.low.midpoint(worst.high), worst.high);
            *worst = Panel::new(&f, low, middle);
            panels.push(Panel::new(&f, middle, high));
        }
        Quadrature(panels)
    }

    pub(crate) fn value(&self) -> f64 {
        self.0.iter().map(|panel| panel.value).sum()
    }

    /// Each point and its weight, to integrate the parts of a sum over the same panels.
    pub(crate) fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0.iter().flat_map(|panel| nodes(panel.low, panel.high)).map(|[t, w, _]| (t, w))
    }
}

/// The integral over the real line of a log-concave `f`, to small relative error. Its finest
/// feature is `detail` wide and lies near `centre`.
pub(crate) fn integrate_log_concave(f: impl Fn(f64) -> f64, centre: f64, detail: f64) -> f64 {
    Quadrature::new(&f, &log_concave_knots(&f, centre, detail, 1.0)).value()
}

/// Knots that widen away from `centre` until each tail of a log-concave `f` is negligible beside
/// `share` of its integral.
pub(crate) fn log_concave_knots(
    f: impl Fn(f64) -> f64,
    centre: f64,
    detail: f64,
    share: f64,
) -> Vec<f64> {
    let mut knots = vec![centre];
    let central_height = f(centre);
    for direction in [-1.0, 1.0] {
        let (mut last_height, mut width, mut t) = (central_height, 3.0 * detail, centre);
        let mut area = central_height * detail;
        for _ in 0..MAX_STEPS {
            t += direction * width;
            knots.push(t);
            let height = f(t);
            area += height.min(last_height) * width;
            // A log-concave function falls at least as fast as its last chord did.
            let fall = (last_height / height).ln();
            if height == 0.0 || height * width < NEGLIGIBLE * share * area * fall {
                break;
            }
            (last_height, width) = (height, 2.0 * (t - centre).abs());
        }
    }
    knots.sort_by(f64::total_cmp);
    knots
}
