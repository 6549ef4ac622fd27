//! Wraps each stored value in the version of its format, and checks it when it is read.

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A value in the only format that its type has had.
#[derive(Serialize, Deserialize)]
pub(crate) enum Versioned<T> {
    #[serde(rename = "v1")]
    V1(T),
}

/// The stored form of a type.
pub(crate) trait Format<T>: Sized {
    fn write(value: &T) -> Result<Self, Error>;

    /// Checks what the constructors of `T` check.
    fn read(self) -> Result<T, Error>;
}

impl<T, F: Format<T>> Format<T> for Versioned<F> {
    fn write(value: &T) -> Result<Self, Error> {
        F::write(value).map(Versioned::V1)
    }

    fn read(self) -> Result<T, Error> {
        let Versioned::V1(stored) = self;
        stored.read()
    }
}

/// Gives a type `Serialize` and `Deserialize` by way of its stored form.
macro_rules! stored_as {
    ($name:ty, $format:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$format>::write(self).map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$format>::deserialize(deserializer)?.read().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use stored_as;

/// Checks that every value passes `holds`.
pub(crate) fn require_all(
    values: &[f64],
    holds: impl Fn(f64) -> bool,
    name: &'static str,
    expected: &'static str,
) -> Result<(), Error> {
    values
        .iter()
        .try_for_each(|&value| Error::require(holds(value), name, value, expected).map(drop))
}

pub(crate) fn require_sizes(values: &[f64], name: &'static str) -> Result<(), Error> {
    require_all(values, |value| value >= 0.0 && value.is_finite(), name, "finite and at least 0")
}

/// Converts both ways between an enum and its stored form.
macro_rules! same_variants {
    ($live:ident, $stored:ident: $($variants:tt)*) => {
        $crate::stored::versions::same_variants!(@from $live, $stored: $($variants)*);
        $crate::stored::versions::same_variants!(@from $stored, $live: $($variants)*);
    };
    (@from $from:ident, $to:ident: $($variant:ident $(($field:ident))?),*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                match value { $($from::$variant $(($field))? => $to::$variant $(($field))?),* }
            }
        }
    };
}
pub(crate) use same_variants;
