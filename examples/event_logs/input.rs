//! Reads logs, totals and summaries from files, or from standard input if there are none.
//!
//! Programs write these, so only plain CSV is read: commas, decimal points, and a header first.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::str::FromStr;

use reshuffle::Buckets;

use crate::Summary;
use crate::common::Result;

/// Each arm takes about 0.6 MB, and more than this suggests a column of identifiers.
const MOST_ARMS: usize = 50;

pub fn logs(files: &[PathBuf], salt: &str) -> Result<Summary> {
    let mut summary = Summary::new();
    each_row(files, ["user_id", "arm", "clicks", "views"], |[user, arm, clicks, views]| {
        let buckets = entry(&mut summary, arm.text, || Buckets::with_salt(salt))?;
        Ok(buckets.add(user.text, [clicks.number::<f64>()?, views.number()?])?)
    })?;
    Ok(summary)
}

pub fn totals(files: &[PathBuf], salt: &str) -> Result<Summary> {
    let mut arms = BTreeMap::new();
    let columns = ["arm", "bucket", "events", "clicks", "views"];
    each_row(files, columns, |[arm, bucket, events, clicks, views]| {
        let totals =
            (bucket.number()?, events.number()?, [clicks.number::<f64>()?, views.number()?]);
        entry(&mut arms, arm.text, Vec::new).map(|all| all.push(totals))
    })?;
    let load = |(arm, totals)| match Buckets::from_totals(salt, totals) {
        Ok(buckets) => Ok((arm, buckets)),
        Err(cause) => Err(format!("arm {arm}: {cause}").into()),
    };
    arms.into_iter().map(load).collect()
}

/// An input may hold any number of summaries, one after another.
pub fn summaries(files: &[PathBuf]) -> Result<Summary> {
    let mut merged = Summary::new();
    each_input(files, |input| {
        for summary in serde_json::Deserializer::from_reader(BufReader::new(input)).into_iter() {
            let summary: Summary = summary.map_err(|cause| format!("not a summary: {cause}"))?;
            for (arm, buckets) in summary {
                match merged.get_mut(&arm) {
                    Some(earlier) => earlier.merge(&buckets)?,
                    None => _ = entry(&mut merged, &arm, || buckets)?,
                }
            }
        }
        Ok(())
    })?;
    Ok(merged)
}

/// As the map's own `entry`, but without a new `String` for every row.
fn entry<'a, T>(
    arms: &'a mut BTreeMap<String, T>,
    arm: &str,
    new: impl FnOnce() -> T,
) -> Result<&'a mut T> {
    if !arms.contains_key(arm) {
        if arms.len() == MOST_ARMS {
            return Err(format!("there are more than {MOST_ARMS} arms; check the column").into());
        }
        arms.insert(arm.to_owned(), new());
    }
    Ok(arms.get_mut(arm).expect("the arm was just inserted"))
}

struct Cell<'a> {
    column: &'a str,
    text: &'a str,
}

impl Cell<'_> {
    fn number<T: FromStr<Err: std::fmt::Display>>(&self) -> Result<T> {
        let Cell { column, text } = self;
        Ok(text.parse().map_err(|cause| format!("{column} is '{text}': {cause}"))?)
    }
}

fn each_row<const N: usize>(
    files: &[PathBuf],
    names: [&str; N],
    mut read: impl FnMut([Cell; N]) -> Result,
) -> Result {
    each_input(files, |input| {
        let mut reader = csv::Reader::from_reader(input);
        let header = Vec::from_iter(reader.headers()?.iter().map(str::trim));
        let mut positions = [0; N];
        for (position, name) in positions.iter_mut().zip(names) {
            let [only] = Vec::from_iter((0..header.len()).filter(|&i| header[i] == name))[..]
            else {
                return Err(
                    format!("the header needs one column {name}, and has {header:?}").into()
                );
            };
            *position = only;
        }
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record)? {
            let cells = std::array::from_fn(|i| Cell {
                column: names[i],
                text: record[positions[i]].trim(),
            });
            // Rows with no user would otherwise count as one very busy user.
            let outcome = match cells.iter().find(|cell| cell.text.is_empty()) {
                Some(cell) => Err(format!("{} is empty; fill or drop the row", cell.column).into()),
                None => read(cells),
            };
            let row = record.position().map_or(0, csv::Position::record);
            outcome.map_err(|cause| format!("row {row} below the header: {cause}"))?;
        }
        Ok(())
    })
}

fn each_input(files: &[PathBuf], mut read: impl FnMut(&mut dyn Read) -> Result) -> Result {
    if files.is_empty() {
        read(&mut std::io::stdin().lock()).map_err(|cause| format!("standard input: {cause}"))?;
    }
    for path in files {
        let outcome = File::open(path).map_err(Into::into).and_then(|mut file| read(&mut file));
        outcome.map_err(|cause| format!("{}: {cause}", path.display()))?;
    }
    Ok(())
}
