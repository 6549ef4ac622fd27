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
    xsf::stdtri(degrees_of_freedom, p)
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
    series.iter().fold(0.0, |sum, divisor| sum / (x * x) + 1.0 / divisor) / x
}
