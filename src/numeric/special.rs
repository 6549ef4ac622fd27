//! Special functions. The only module that calls xsf.

pub(crate) fn normal_cdf(z: f64) -> f64 {
    xsf::ndtr(z)
}

pub(crate) fn normal_pdf(z: f64) -> f64 {
    (-0.5 * z * z).exp() / std::f64::consts::TAU.sqrt()
}

pub(crate) fn normal_quantile(p: f64) -> f64 {
    -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(2.0 * p)
}

pub(crate) fn t_quantile(degrees_of_freedom: f64, p: f64) -> f64 {
    let (v, z) = (degrees_of_freedom, normal_quantile(p));
    if !(4.0 * z * z).le(&v) || v < 8.0 {
        return xsf::stdtri(v, p);
    }
    // The library's search takes as long as a small bootstrap. Here Cornish and Fisher's series
    // (Abramowitz and Stegun 26.7.5) comes so near that one step of Halley's method is enough.
    let series = |coefficients: &[f64]| coefficients.iter().fold(0.0, |sum, c| sum * z * z + c);
    let terms = [
        series(&[79.0, 776.0, 1482.0, -1920.0, -945.0]) / 92_160.0,
        series(&[3.0, 19.0, 17.0, -15.0]) / 384.0,
        series(&[5.0, 16.0, 3.0]) / 96.0,
        series(&[1.0, 1.0]) / 4.0,
        1.0,
    ];
    let t = -z.abs() * terms.iter().fold(0.0, |sum, term| sum / v + term);
    if v > 500.0 * (z * z).max(1.0) {
        return t.copysign(z);
    }
    let ln_scale = xsf::gammaln((v + 1.0) / 2.0) - xsf::gammaln(v / 2.0);
    let density = (ln_scale - (v + 1.0) / 2.0 * (t * t / v).ln_1p()).exp()
        / (v * std::f64::consts::PI).sqrt();
    let step = (xsf::stdtr(v, t) - p.min(1.0 - p)) / density;
    (t - step / (1.0 + step * (v + 1.0) * t / (v + t * t) / 2.0)).copysign(z)
}

/// P(X <= x) for X ~ Beta(a, b).
pub(crate) fn beta_cdf(a: f64, b: f64, x: f64) -> f64 {
    xsf::betainc(a, b, x)
}

/// P(X > x) for X ~ Beta(a, b).
pub(crate) fn beta_sf(a: f64, b: f64, x: f64) -> f64 {
    xsf::betaincc(a, b, x)
}

pub(crate) fn digamma(x: f64) -> f64 {
    xsf::digamma(x)
}

/// ln(1 + x) - x, without cancellation near 0.
pub(crate) fn ln_1p_minus_x(x: f64) -> f64 {
    // xsf sums a series up to 0.5, which takes 50 terms there.
    if x.abs() < 0.1 { xsf::log1pmx(x) } else { x.ln_1p() - x }
}

/// What Stirling's formula lacks of ln Γ(x).
pub(crate) fn stirling_error(x: f64) -> f64 {
    if x < 16.0 {
        return xsf::gammaln(x) - (x - 0.5) * x.ln() + x - 0.5 * std::f64::consts::TAU.ln();
    }
    let series = [1188.0, -1680.0, 1260.0, -360.0, 12.0];
    let inverse = 1.0 / x;
    series.iter().fold(0.0, |sum, divisor| sum * inverse * inverse + 1.0 / divisor) * inverse
}

#[cfg(test)]
mod tests {
    #[test]
    fn t_quantiles_match_the_library_on_both_sides_of_each_threshold() {
        for v in [7.9, 8.0, 12.5, 15.3, 15.4, 30.0, 99.0, 499.0, 501.0, 1900.0, 1930.0, 3e4, 1e6] {
            for p in [1e-12, 1e-6, 5e-4, 0.025, 0.08, 0.3, 0.499, 0.6, 0.975] {
                let (ours, theirs) = (super::t_quantile(v, p), xsf::stdtri(v, p));
                assert!((ours / theirs - 1.0).abs() < 1e-11, "{v}, {p}: {ours}, not {theirs}");
            }
        }
    }
}
