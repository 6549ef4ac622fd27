//! The stored form of a tally.

use reshuffle::prelude::*;

fn latencies() -> Tally<f64> {
    Tally::new([(13.5, 10u64.pow(15)), (-2.0, 300)])
}

#[test]
fn the_format_is_fixed() {
    let json = include_str!("tally_v2.json").trim();
    assert_eq!(serde_json::to_string(&latencies()).unwrap(), json);
    assert_eq!(serde_json::from_str::<Tally<f64>>(json).unwrap(), latencies());

    // The version, the length, and each value in eight bytes with its count in base 128.
    let count = [0x80, 0x80, 0x9a, 0xa6, 0xea, 0xaf, 0xe3, 0x01];
    let bytes = [&[0, 2][..], &(-2f64).to_le_bytes(), &[0xac, 2], &13.5f64.to_le_bytes(), &count];
    assert_eq!(postcard::to_stdvec(&latencies()).unwrap(), bytes.concat());
    assert_eq!(postcard::from_bytes::<Tally<f64>>(&bytes.concat()).unwrap(), latencies());
}

#[test]
fn loading_adds_up_equal_rows_and_refuses_bad_counts() {
    let load = serde_json::from_str::<Tally<(String, bool)>>;
    let loaded = load(r#"{"v2":[[["a",true],2],[["b",true],0],[["a",true],3]]}"#).unwrap();
    assert_eq!(loaded, Tally::new([(("a".to_owned(), true), 5)]));
    assert!(load(r#"{"v2":[[["a",true],-1]]}"#).is_err() && load(r#"{"v9":[]}"#).is_err());
}

#[test]
fn nan_is_not_stored() {
    assert!(serde_json::to_string(&Tally::new([(f64::NAN, 1)])).is_err());
}
