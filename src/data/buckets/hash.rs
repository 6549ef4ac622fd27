//! Which bucket a unit falls in.
//!
//! The hash is XXH64, whose specification fixes its values for good, so that buckets stored by one
//! release can be merged with those of another. It is seeded as Spark seeds it, which makes a
//! unit's bucket `xxhash64(salt, unit) & 4095` in Spark SQL.

const PRIMES: [u64; 5] = [
    0x9E37_79B1_85EB_CA87,
    0xC2B2_AE3D_27D4_EB4F,
    0x1656_67B1_9E37_79F9,
    0x85EB_CA77_C2B2_AE63,
    0x27D4_EB2F_1656_67C5,
];

/// The seed with which Spark hashes the first argument. Each hash then seeds the next.
const FIRST_SEED: u64 = 42;

/// What identifies a unit. The trait is not exported, so no other type can implement it.
#[diagnostic::on_unimplemented(
    message = "a unit is named by a `u64` or a `&str`, not by `{Self}`",
    note = "convert an integer with `as u64`, and borrow a `String` with `&`"
)]
pub trait Unit {
    fn hash(self, seed: u64) -> u64;
}

impl Unit for u64 {
    #[inline]
    fn hash(self, seed: u64) -> u64 {
        xxh64(&self.to_le_bytes(), seed)
    }
}

impl<T: AsRef<str> + ?Sized> Unit for &T {
    #[inline]
    fn hash(self, seed: u64) -> u64 {
        xxh64(self.as_ref().as_bytes(), seed)
    }
}

pub(super) fn seed_of(salt: &str) -> u64 {
    salt.hash(FIRST_SEED)
}

#[inline(always)]
fn round(state: u64, word: u64) -> u64 {
    state.wrapping_add(word.wrapping_mul(PRIMES[1])).rotate_left(31).wrapping_mul(PRIMES[0])
}

/// It is always inlined so that, for an integer, the loops fold away and five multiplies are left.
#[inline(always)]
fn xxh64(bytes: &[u8], seed: u64) -> u64 {
    let [p1, p2, p3, p4, p5] = PRIMES;
    let (stripes, rest) = bytes.as_chunks::<32>();
    let (words, rest) = rest.as_chunks::<8>();
    let (halves, rest) = rest.as_chunks::<4>();

    let start = if stripes.is_empty() { seed.wrapping_add(p5) } else { of_stripes(stripes, seed) };
    let mut hash = start.wrapping_add(bytes.len() as u64);
    for &word in words {
        hash ^= round(0, u64::from_le_bytes(word));
        hash = hash.rotate_left(27).wrapping_mul(p1).wrapping_add(p4);
    }
    for &half in halves {
        hash ^= u64::from(u32::from_le_bytes(half)).wrapping_mul(p1);
        hash = hash.rotate_left(23).wrapping_mul(p2).wrapping_add(p3);
    }
    for &byte in rest {
        hash ^= u64::from(byte).wrapping_mul(p5);
        hash = hash.rotate_left(11).wrapping_mul(p1);
    }

    hash = (hash ^ (hash >> 33)).wrapping_mul(p2);
    hash = (hash ^ (hash >> 29)).wrapping_mul(p3);
    hash ^ (hash >> 32)
}

fn of_stripes(stripes: &[[u8; 32]], seed: u64) -> u64 {
    let [p1, p2, _, p4, _] = PRIMES;
    let mut lanes = [p1.wrapping_add(p2), p2, 0, p1.wrapping_neg()].map(|x| seed.wrapping_add(x));
    for stripe in stripes {
        for (lane, &word) in lanes.iter_mut().zip(stripe.as_chunks::<8>().0) {
            *lane = round(*lane, u64::from_le_bytes(word));
        }
    }
    let rotated = lanes.iter().zip([1, 7, 12, 18]).map(|(lane, by)| lane.rotate_left(by));
    lanes.iter().fold(rotated.fold(0, u64::wrapping_add), |hash, &lane| {
        (hash ^ round(0, lane)).wrapping_mul(p1).wrapping_add(p4)
    })
}
