//! Run-time choice of vector instructions, and loops whose result does not depend on it.

use fearless_simd::{Level, Simd, f64x8, i64x8, mask64x8, prelude::*, u64x8};

/// Set by tests to the instruction set they want, in place of the best one.
#[cfg(test)]
pub(crate) static FORCED_LEVEL: std::sync::RwLock<Option<Level>> = std::sync::RwLock::new(None);

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = *FORCED_LEVEL.read().unwrap() {
        return level;
    }
    Level::new()
}

/// Compiles the body once for each instruction set, and runs the best. Only what is inlined into
/// the body gains, hence the many `#[inline(always)]` in the kernels.
///
/// WebAssembly fixes its instructions at compile time, so it gains nothing from that. It also caps a
/// function at 50,000 locals, which an unoptimised body passes if the largest helpers are forced in.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::numeric::lanes::level(), $simd => $body)
    };
}

/// The same without a copy for SSE4.2, which would lengthen every build for the sake of processors
/// from before 2013. Those run the copy for SSE2.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        match $crate::numeric::lanes::level() {
            #[cfg(test)]
            fearless_simd::Level::Fallback(token) => vectorized!(@with token, $simd => $body),
            #[cfg(not(disable_dispatch_avx512))]
            fearless_simd::Level::Avx512(token) => vectorized!(@with token, $simd => $body),
            level => match level.as_avx2() {
                Some(token) => vectorized!(@with token, $simd => $body),
                None => {
                    let token = level.as_sse2().expect("every x86-64 processor has SSE2");
                    vectorized!(@with token, $simd => $body)
                }
            },
        }
    };
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}
pub(crate) use vectorized;

/// Whether there are mask registers, and room for 32 vectors of eight numbers.
#[inline(always)]
pub(crate) fn has_avx512<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Below this many rows, choosing instructions costs more than it saves.
pub(crate) const SHORT: usize = 64;

/// Fills `out` from the first rows.
#[inline]
pub(crate) fn map_into<T>(rows: &[T], out: &mut [f64], value: impl Fn(&T) -> f64) {
    vectorized!(_ => {
        // This is compiled in the caller's crate, perhaps unoptimised, where iterators are slow.
        let len = out.len().min(rows.len());
        let (rows, out, mut row) = (&rows[..len], &mut out[..len], 0);
        while row < len {
            out[row] = value(&rows[row]);
            row += 1;
        }
    });
}

/// As `array::from_fn`, which lightly optimised builds do not inline.
#[inline(always)]
pub(crate) fn each<const K: usize>(value: impl Fn(usize) -> f64) -> [f64; K] {
    let (mut values, mut k) = ([0.0; K], 0);
    while k < K {
        values[k] = value(k);
        k += 1;
    }
    values
}

/// Adds up eight lanes, always in this order.
#[inline(always)]
pub(crate) fn total([a, b, c, d, e, f, g, h]: [f64; 8]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[repr(align(64))]
struct Bits([[f64; 8]; 256]);

/// Adds the values of the lanes whose bit is set. Both ways give the same sums.
#[inline(always)]
pub(crate) fn add_where<S: Simd>(sums: f64x8<S>, bits: u8, values: f64x8<S>) -> f64x8<S> {
    if has_avx512(sums.simd) {
        let mask = mask64x8::from_bitmask(sums.simd, bits.into());
        return mask.select(sums + values, sums);
    }
    // Without mask registers, multiplying by 0 or 1 is cheaper than selecting.
    // Such a product is exact, so fusing it with the sum changes no bit.
    f64x8::load_array_ref(sums.simd, bits_of(bits)).mul_add(values, sums)
}

/// As [`add_where`], for the lowest byte of the word in every lane, which it then shifts away. This
/// is work for the vector units alone, where that is mostly loading.
#[inline(always)]
pub(crate) fn add_where_next<S: Simd>(
    sums: f64x8<S>,
    word: &mut u64x8<S>,
    values: f64x8<S>,
) -> f64x8<S> {
    let signs = *word << u64x8::load_array(sums.simd, [63, 62, 61, 60, 59, 58, 57, 56]);
    *word >>= 8;
    sums + signs.bitcast::<i64x8<S>>().simd_lt(0).select(values, f64x8::splat(sums.simd, 0.0))
}

/// From here up, floats are one apart.
const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// Each byte plus 2^52, which takes no conversion: the byte just becomes the float's last bits.
#[inline(always)]
fn raised<S: Simd>(simd: S, bytes: &[u8; 8]) -> f64x8<S> {
    let [a, b, c, d, e, f, g, h] = *bytes;
    let wide = [a as u64, b as u64, c as u64, d as u64, e as u64, f as u64, g as u64, h as u64];
    (u64x8::load_array(simd, wide) | TWO_TO_52.to_bits()).bitcast()
}

#[inline(always)]
pub(crate) fn from_bytes<S: Simd>(simd: S, bytes: &[u8; 8]) -> f64x8<S> {
    raised(simd, bytes) - TWO_TO_52
}

/// The same for one word, in a form that a loop turns into vector instructions.
#[inline(always)]
pub(crate) fn from_low_byte(word: u64) -> f64 {
    f64::from_bits(word & 255 | TWO_TO_52.to_bits()) - TWO_TO_52
}

/// Each value times its byte. Both ways round the same exact product once.
#[inline(always)]
pub(crate) fn times_bytes<S: Simd>(values: f64x8<S>, bytes: &[u8; 8]) -> f64x8<S> {
    #[cfg(target_arch = "x86_64")]
    if values.simd.level().as_avx2().is_some() {
        return raised(values.simd, bytes).mul_add(values, values * -TWO_TO_52);
    }
    from_bytes(values.simd, bytes) * values
}

/// A bit for each of 64 values, set where `test` holds.
#[inline(always)]
pub(crate) fn bits_where<S: Simd>(
    simd: S,
    values: &[f64; 64],
    test: impl Fn(f64x8<S>) -> mask64x8<S>,
) -> u64 {
    let mut bits = 0;
    for (part, eight) in values.as_chunks().0.iter().enumerate() {
        bits |= test(f64x8::load_array_ref(simd, eight)).to_bitmask() << (8 * part);
    }
    bits
}

#[inline(always)]
fn bits_of(byte: u8) -> &'static [f64; 8] {
    static BITS: Bits = {
        let (mut table, mut place) = ([[0.0; 8]; 256], 0);
        while place < 256 * 8 {
            table[place / 8][place % 8] = ((place / 8) >> (place % 8) & 1) as f64;
            place += 1;
        }
        Bits(table)
    };
    &BITS.0[byte as usize]
}

#[inline(always)]
fn sum_in_lanes<T, const K: usize>(rows: &[T], terms: impl Fn(&T) -> [f64; K]) -> [f64; K] {
    let mut lanes = [[0.0; 8]; K];
    let (whole, rest) = rows.as_chunks::<8>();
    for eight in whole {
        for (lane, row) in eight.iter().enumerate() {
            let terms = terms(row);
            for k in 0..K {
                lanes[k][lane] += terms[k];
            }
        }
    }
    sum_in_turn(each(|k| total(lanes[k])), rest, terms)
}

#[inline(always)]
fn sum_in_turn<T, const K: usize>(
    mut sums: [f64; K],
    rows: &[T],
    terms: impl Fn(&T) -> [f64; K],
) -> [f64; K] {
    for row in rows {
        let terms = terms(row);
        sums = each(|k| sums[k] + terms[k]);
    }
    sums
}

/// The sums of K terms over the rows.
#[inline]
pub(crate) fn sum_by<T, const K: usize>(rows: &[T], terms: impl Fn(&T) -> [f64; K]) -> [f64; K] {
    if rows.len() < SHORT {
        return sum_in_turn([0.0; K], rows, terms);
    }
    vectorized!(_ => sum_in_lanes(rows, &terms))
}

/// The sum of products, as far as the shorter slice goes.
pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    let len = x.len().min(y.len());
    let ((x, x_rest), (y, y_rest)) = (x[..len].as_chunks::<8>(), y[..len].as_chunks::<8>());
    let whole = vectorized!(simd => {
        let mut lanes = f64x8::splat(simd, 0.0);
        for (x, y) in x.iter().zip(y) {
            lanes += f64x8::load_array_ref(simd, x) * f64x8::load_array_ref(simd, y);
        }
        total(lanes.to_array())
    });
    x_rest.iter().zip(y_rest).fold(whole, |sum, (x, y)| sum + x * y)
}

/// Fills `out` with `f` of the columns' values in each place.
#[inline]
pub(crate) fn zip_into<const K: usize>(
    columns: [&[f64]; K],
    out: &mut [f64],
    f: impl Fn([f64; K]) -> f64,
) {
    #[inline(always)]
    fn fill<const K: usize>(
        mut columns: [&[f64]; K],
        out: &mut [f64],
        f: impl Fn([f64; K]) -> f64,
    ) {
        for column in &mut columns {
            *column = &column[..out.len()];
        }
        for i in 0..out.len() {
            out[i] = f(each(|k| columns[k][i]));
        }
    }
    // `f` is moved in, so that what it holds by value stays in registers.
    vectorized!(_ => fill(columns, out, f));
}

/// As [`zip_into`], into a new vector as long as the first column.
pub(crate) fn zip<const K: usize>(columns: [&[f64]; K], f: impl Fn([f64; K]) -> f64) -> Vec<f64> {
    let mut out = vec![0.0; columns[0].len()];
    zip_into(columns, &mut out, f);
    out
}

/// Whether `is_odd` holds for any row. It is fast when the answer is no.
#[inline]
pub(crate) fn any<T>(rows: &[T], is_odd: impl Fn(&T) -> bool) -> bool {
    // Without an early exit the test is vectorized.
    rows.chunks(256).any(|tile| tile.iter().fold(false, |found, row| found | is_odd(row)))
}

pub(crate) fn are_finite(values: &[f64]) -> bool {
    vectorized!(_ => values.iter().fold(true, |all, value| all & value.is_finite()))
}

/// The least and the greatest value. None may be NaN.
#[inline]
pub(crate) fn extremes_of(values: &[f64]) -> [f64; 2] {
    let (whole, rest) = values.as_chunks::<8>();
    let mut ends = [f64::INFINITY, f64::NEG_INFINITY];
    if !whole.is_empty() {
        vectorized!(simd => {
            let [mut low, mut high] = [f64x8::splat(simd, ends[0]), f64x8::splat(simd, ends[1])];
            for eight in whole {
                let values = f64x8::load_array_ref(simd, eight);
                (low, high) = (low.min(values), high.max(values));
            }
            ends = [low.reduce_min(), high.reduce_max()];
        });
    }
    // Instruction sets disagree on which zero is the smaller.
    rest.iter().fold(ends, |[min, max], &x| [min.min(x), max.max(x)]).map(|end| end + 0.0)
}
