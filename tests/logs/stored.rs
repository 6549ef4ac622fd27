//! The stored form, which also shows which bucket a unit fell in.

use reshuffle::prelude::*;
use serde_json::{from_str, to_string, to_value};

use super::{Outcome, filled};

/// 250 is one digit in the place of ones, which is 17. A half is 2^63 in the place below.
const STORED: &str = concat!(
    r#"{"v2":{"salt":"reshuffle","loaded":false,"buckets":4096,"columns":2,"totals":"#,
    r#"[[494,2,["17:250","0"]],[1969,1,["17:-1:-9223372036854775808","17:3"]]]}}"#
);

#[test]
fn the_format_is_fixed() {
    let buckets = filled(&[(7, [200.0, 0.0]), (7, [50.0, 0.0]), (0, [-1.5, 3.0])]);
    assert_eq!(to_string(&buckets).unwrap(), STORED);
    assert_eq!(from_str::<Buckets<2>>(STORED).unwrap(), buckets);
}

/// The expected buckets are from Python's `xxhash`: `xxh64(unit, xxh64(salt, 42)) & 4095`.
#[test]
fn units_are_hashed_by_xxh64() {
    let bucket = |salt: &str, add: &dyn Fn(&mut Buckets<1>) -> Outcome| {
        let mut buckets = Buckets::with_salt(salt);
        add(&mut buckets).unwrap();
        to_value(buckets).unwrap()["v2"]["totals"][0][0].as_u64().unwrap()
    };
    for (unit, expected) in [(0, 1969), (7, 494), ((1 << 40) + 1, 1293), (u64::MAX, 108)] {
        assert_eq!(bucket("reshuffle", &|b| b.add(unit, [1])), expected, "{unit}");
    }
    let lengths = [0, 3, 4, 7, 11, 29, 30, 31, 47, 100];
    let buckets = [13, 1050, 3825, 3300, 2387, 265, 70, 2052, 2431, 1065];
    for (length, expected) in lengths.into_iter().zip(buckets) {
        let unit = String::from_iter("user-é-0123456789".chars().cycle().take(length));
        assert_eq!(bucket("reshuffle", &|b| b.add(&unit, [1])), expected, "{unit}");
    }
    assert_eq!(bucket("week 12", &|b| b.add("7", [1])), 1077);
}

#[test]
fn stored_buckets_go_on_as_if_they_had_not_been_stored() -> Outcome {
    let row = |i: i32| (i as u64 % 40, [(-1.7f64).powi(i - 1_200), f64::from(i) / 7.0]);
    let rows = Vec::from_iter((0..2_400).map(row));
    let half = filled(&rows[..1_200]);
    let from_json: Buckets<2> = from_str(&to_string(&half).unwrap()).unwrap();
    let from_bytes = postcard::from_bytes(&postcard::to_stdvec(&half).unwrap()).unwrap();
    for mut buckets in [from_json, from_bytes] {
        rows[1_200..].iter().try_for_each(|&(unit, values)| buckets.add(unit, values))?;
        assert_eq!(buckets, filled(&rows));
    }

    let mut largest = filled(&[(1, [1e290, -1e290])]);
    (0..49).try_for_each(|_| largest.merge(&largest.clone()))?;
    for buckets in [largest, Buckets::new(), Buckets::from_totals("md5", [(3, 2, [1, 5])])?] {
        assert_eq!(from_str::<Buckets<2>>(&to_string(&buckets).unwrap()).unwrap(), buckets);
    }
    Ok(())
}

#[test]
fn damaged_text_is_refused() {
    for (good, bad, cause) in [
        ("v2", "v3", "unknown variant"),
        ("4096", "1024", "the number of buckets must be 4096"),
        (r#""columns":2"#, r#""columns":1"#, "the number of columns must be 2"),
        (r#","0"]"#, "]", "the number of sums in a bucket"),
        ("1969", "4096", "from 0 to 4095"),
        ("1969", "494", "stored once"),
        ("494,2", "494,0", "could give its sums"),
        ("494,2", "494,18446744073709551615", "at most 1e15"),
        ("17:250", "255:250", "could give its sums"),
        ("17:250", "33:250", "could give its sums"),
        ("17:250", "17:-170141183460469231731687303715884105728", "could give its sums"),
        ("17:250", "17:1:2:3:4", "not a place and up to three digits"),
        ("17:250", "NaN", "not a place and up to three digits"),
    ] {
        let message = from_str::<Buckets<2>>(&STORED.replace(good, bad)).unwrap_err().to_string();
        assert!(message.contains(cause), "{bad}: {message}");
    }
}
