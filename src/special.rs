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
