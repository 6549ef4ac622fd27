//! Reads named columns from CSV as spreadsheets save it, and refuses what it would have to guess.

#![allow(dead_code, reason = "each example uses only part of this module")]

#[path = "numbers.rs"]
mod numbers;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use numbers::{Numbers, SUMMARY};

/// Errors are messages for the person who owns the file. Their row numbers are lines of the file.
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The wanted columns, in the order asked for and all of one length.
#[derive(Debug, PartialEq)]
pub struct Table<const N: usize, const L: usize> {
    pub numbers: [Vec<f64>; N],
    pub labels: [Labels; L],
    /// Rows left out because a wanted cell was empty or NA. Blank rows are not counted.
    pub dropped: usize,
}

impl<const N: usize, const L: usize> Table<N, L> {
    /// Reads a UTF-8 file as [`Table::parse`] does.
    pub fn read(path: impl AsRef<Path>, numbers: [&str; N], labels: [&str; L]) -> Result<Self> {
        let name = path.as_ref().display();
        let text = std::fs::read_to_string(&path)
            .map_err(|cause| format!("cannot read {name} as a UTF-8 CSV file: {cause}"))?;
        Ok(Self::parse(text, numbers, labels).map_err(|cause| format!("{name}: {cause}"))?)
    }

    /// Finds the header and the named columns, ignoring case, spaces and underscores in names.
    ///
    /// Each row is dropped once it is read, since its cells take many times the room of its text.
    pub fn parse(text: impl Into<String>, numbers: [&str; N], labels: [&str; L]) -> Result<Self> {
        let text = with_plain_line_ends(text.into());
        let text = text.trim_start_matches('\u{feff}');
        let wanted = [numbers.as_slice(), &labels].concat();
        let (separator, header) = find_header(text, &wanted).ok_or("the file is empty")?;
        let columns: Vec<_> = wanted.iter().map(|n| header.column(n)).collect::<Result<_>>()?;
        let body = || rows(text, separator).filter(|row| row.line > header.line);

        let mut readers = numbers.map(|_| Numbers::default());
        let mut labels = labels.map(|_| Labels::default());
        let (mut kept, mut dropped, mut last) = (0, 0, None);
        for row in body() {
            row.check_shape(&header)?;
            let is_complete = columns.iter().all(|&column| !is_missing(&row.cells[column]));
            for (reader, &column) in readers.iter_mut().zip(&columns) {
                if !is_missing(&row.cells[column]) {
                    reader.read(row.line, &row.cells[column], is_complete);
                }
            }
            if is_complete {
                labels.iter_mut().zip(&columns[N..]).for_each(|(l, &c)| l.push(&row.cells[c]));
                kept += 1;
            } else {
                dropped += 1;
            }
            last = Some(row);
        }
        last.map_or(Ok(()), |last| refuse_summary_row(&last, body))?;

        let mut values = [const { Vec::new() }; N];
        for ((values, reader), name) in values.iter_mut().zip(readers).zip(numbers) {
            *values = reader.finish(separator == b',').map_err(|((line, cell), cause)| {
                format!("row {line}, column {name}: '{cell}' {cause}")
            })?;
        }
        if kept == 0 {
            let (line, names) = (header.line, wanted.join(" and "));
            return Err(format!("no row under the header in row {line} has {names}").into());
        }
        Ok(Self { numbers: values, labels, dropped })
    }
}

/// A column of text, with each distinct label held once.
#[derive(Debug, Default, PartialEq)]
pub struct Labels {
    code_of: HashMap<Box<str>, u32>,
    /// The label of each row, as a position in [`Labels::names`].
    pub codes: Vec<u32>,
}

impl Labels {
    fn push(&mut self, label: &str) {
        let next = self.code_of.len() as u32;
        let known = self.code_of.get(label).copied();
        self.codes.push(known.unwrap_or_else(|| *self.code_of.entry(label.into()).or_insert(next)));
    }

    /// The distinct labels, in the order in which they first came.
    pub fn names(&self) -> Vec<&str> {
        let mut names = vec![""; self.code_of.len()];
        self.code_of.iter().for_each(|(name, &code)| names[code as usize] = name);
        names
    }
}

/// Makes every line end in `\n`. It works in place, since `replace` would copy the file.
fn with_plain_line_ends(text: String) -> String {
    let mut bytes = text.into_bytes();
    let mut previous = 0;
    bytes.retain_mut(|byte| {
        let is_second_half = (previous, *byte) == (b'\r', b'\n');
        previous = *byte;
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !is_second_half
    });
    String::from_utf8(bytes).expect("only ASCII bytes were changed")
}

struct Row<'a> {
    line: usize,
    text: &'a str,
    cells: Vec<String>,
}

impl Row<'_> {
    fn listed(&self) -> String {
        format!("'{}'", self.cells.join("', '"))
    }

    fn positions(&self, name: &str) -> Vec<usize> {
        (0..self.cells.len()).filter(|&i| simplified(&self.cells[i]) == simplified(name)).collect()
    }

    fn column(&self, name: &str) -> Result<usize> {
        let problem = match self.positions(name)[..] {
            [column] => return Ok(column),
            [] => "no column",
            _ => "more than one column",
        };
        Err(format!("{problem} is named {name}; row {} has {}", self.line, self.listed()).into())
    }

    fn check_shape(&self, header: &Row) -> Result<()> {
        let (line, found, expected) = (self.line, self.cells.len(), header.cells.len());
        // An open quote would swallow the rows below it.
        if self.text.contains('\n') && self.text.matches('"').count() % 2 == 1 {
            return Err(format!("row {line}: a quote is never closed").into());
        }
        if found != expected {
            let fix = if found > expected {
                "quote cells that hold the separator"
            } else {
                "fill or delete it"
            };
            let cells = self.listed();
            return Err(format!("row {line}: the header has {expected} cells but this row has {found}: {cells}; {fix}").into());
        }
        Ok(())
    }
}

/// The rows that are not blank. Lines must end in `\n`.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let mut settings = csv::ReaderBuilder::new();
    settings.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = settings.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let next_row = move || {
        let start = reader.position().clone();
        let more = reader.read_record(&mut record).expect("any text in memory is flexible CSV");
        // The reader starts a record at the empty lines above it.
        let span = &text[start.byte() as usize..reader.position().byte() as usize];
        let line = start.line() as usize + span.bytes().take_while(|&b| b == b'\n').count();
        let cells = record.iter().map(unquoted).collect();
        more.then(|| Row { line, text: span.trim_matches('\n'), cells })
    };
    // A lone "" is how a one-column file writes an empty cell.
    std::iter::from_fn(next_row)
        .filter(|row| row.text == "\"\"" || row.cells.iter().any(|cell| !cell.is_empty()))
}

/// The `csv` crate keeps quotes that follow a space.
fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).to_owned()
}

fn simplified(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

fn is_missing(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The separator and early row that show most of the wanted names.
fn find_header<'a>(text: &'a str, wanted: &[&str]) -> Option<(u8, Row<'a>)> {
    // Ties go to the last, so a one-column file keeps its decimal commas.
    [b',', b'\t', b';']
        .into_iter()
        .flat_map(|separator| rows(text, separator).take(100).map(move |row| (separator, row)))
        // In `Height, cm;Age` the comma is part of a name.
        .filter(|(separator, row)| {
            *separator != b','
                || row.text.contains('"')
                || !row.cells.concat().contains([';', '\t'])
        })
        .max_by_key(|(_, row)| {
            let found = wanted.iter().filter(|name| !row.positions(name).is_empty()).count();
            let may_be_title = row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
            (found, !may_be_title, Reverse(row.line), row.cells.len())
        })
}

/// A word like "Total" marks a summary, unless other rows use it too, as a label.
fn refuse_summary_row<'a, I: Iterator<Item = Row<'a>>>(
    last: &Row,
    body: impl Fn() -> I,
) -> Result<()> {
    const WORDS: [&str; 6] = ["total", "totals", "grandtotal", "sum", "mean", "average"];
    for (column, cell) in last.cells.iter().enumerate() {
        let is_summary = WORDS.contains(&simplified(cell).trim_end_matches(':'));
        if is_summary && body().all(|row| row.line == last.line || row.cells[column] != *cell) {
            let (line, column) = (last.line, column + 1);
            return Err(format!("row {line}, column {column}: '{cell}' {SUMMARY}").into());
        }
    }
    Ok(())
}
