//! Numbers as a person would write them in a report.

use std::fmt;

/// A value with enough digits to show four of its uncertainty.
pub(crate) struct Rounded {
    value: f64,
    uncertainty: f64,
    decimals: Option<usize>,
    /// Whether zeros at the end are left off.
    short: bool,
}

impl Rounded {
    /// `decimals`, the precision in the user's format string, overrides the choice of digits.
    pub(crate) fn new(value: f64, uncertainty: f64, decimals: Option<usize>) -> Self {
        Rounded { value, uncertainty, decimals, short: false }
    }

    /// Up to four significant digits.
    pub(crate) fn alone(value: f64) -> Self {
        Rounded { short: true, ..Rounded::new(value, value.abs(), None) }
    }
}

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rounded { value, uncertainty, decimals, short } = *self;
        match decimals {
            Some(decimals) if value.abs() < 1e15 => return write!(f, "{value:.decimals$}"),
            Some(decimals) => return write!(f, "{value:.decimals$e}"),
            None => {}
        }
        if value == 0.0 || !value.is_finite() {
            return write!(f, "{}", value + 0.0);
        }
        let exponent = |x: f64| x.abs().log10().floor() as i32;
        // An uncertainty in the last bits is rounding, and says nothing of which digits matter.
        let is_real = uncertainty > 1e-14 * value.abs() && uncertainty.is_finite();
        let scale = if is_real { uncertainty } else { value };
        let last_digit = (exponent(scale) - 3).max(exponent(value) - 15);
        if (-4..15).contains(&exponent(value.abs().max(scale))) {
            let decimals = (-last_digit).max(0) as usize;
            let text = format!("{value:.decimals$}");
            let is_padded = decimals > 0 && (short || value.fract() == 0.0);
            f.write_str(if is_padded {
                text.trim_end_matches('0').trim_end_matches('.')
            } else {
                &text
            })
        } else {
            let digits = (exponent(value) - last_digit).max(0) as usize;
            write!(f, "{value:.digits$e}")
        }
    }
}

/// A level such as 0.95, printed as `95%`.
pub(crate) struct Percent(pub(crate) f64);

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.0 * 1e14).round() / 1e12)
    }
}

/// A number with all its digits, but without hundreds of zeros.
pub(crate) struct Brief(pub(crate) f64);

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_ordinary = self.0 == 0.0 || (1e-6..1e16).contains(&self.0.abs());
        if is_ordinary { write!(f, "{}", self.0) } else { write!(f, "{:e}", self.0) }
    }
}
