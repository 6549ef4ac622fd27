//! Reads named columns from CSV as spreadsheets save it, and refuses what it would have to guess.

#![allow(dead_code, reason = "each example uses only part of this module")]

use std::cmp::Reverse;
use std::error::Error;
use std::path::Path;

/// Errors are messages for the person who owns the file. Their row numbers are lines of the file.
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The wanted columns, in the order asked for and all of one length.
#[derive(Debug, PartialEq)]
pub struct Table<const N: usize, const L: usize> {
    pub numbers: [Vec<f64>; N],
    pub labels: [Vec<String>; L],
    /// Rows left out because a wanted cell was empty or NA. Blank rows are not counted.
    pub dropped: usize,
}

impl<const N: usize, const L: usize> Table<N, L> {
    /// Reads a UTF-8 file as [`Table::parse`] does.
    pub fn read(path: impl AsRef<Path>, numbers: [&str; N], labels: [&str; L]) -> Result<Self> {
        let name = path.as_ref().display();
        let text = std::fs::read_to_string(&path)
            .map_err(|cause| format!("cannot read {name} as a UTF-8 CSV file: {cause}"))?;
        Ok(Self::parse(&text, numbers, labels).map_err(|cause| format!("{name}: {cause}"))?)
    }

    /// Finds the header and the named columns, ignoring case, spaces and underscores in names.
    pub fn parse(text: &str, numbers: [&str; N], labels: [&str; L]) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let wanted = [numbers.as_slice(), &labels].concat();
        let (separator, header) = find_header(&text, &wanted).ok_or("the file is empty")?;
        let columns: Vec<_> = wanted.iter().map(|n| header.column(n)).collect::<Result<_>>()?;
        let body: Vec<_> = rows(&text, separator).filter(|row| row.line > header.line).collect();
        body.iter().try_for_each(|row| row.check_shape(&header))?;
        refuse_summary_row(&body)?;

        let complete = |row: &Row| columns.iter().all(|&column| !is_missing(&row.cells[column]));
        let kept: Vec<_> = body.iter().filter(|row| complete(row)).collect();
        let mut values = [const { Vec::new() }; N];
        for ((values, name), &column) in values.iter_mut().zip(numbers).zip(&columns) {
            let filled: Vec<_> = body.iter().filter(|r| !is_missing(&r.cells[column])).collect();
            let cells: Vec<_> = filled.iter().map(|row| row.cells[column].as_str()).collect();
            let parsed = parse_column(&cells, separator == b',').map_err(|(at, cause)| {
                format!("row {}, column {name}: '{}' {cause}", filled[at].line, cells[at])
            })?;
            values.extend(filled.iter().zip(parsed).filter(|(r, _)| complete(r)).map(|(_, v)| v));
        }
        if kept.is_empty() {
            let (line, names) = (header.line, wanted.join(" and "));
            return Err(format!("no row under the header in row {line} has {names}").into());
        }
        let label_column =
            |i: usize| kept.iter().map(|row| row.cells[columns[N + i]].clone()).collect();
        let labels = std::array::from_fn(label_column);
        Ok(Self { numbers: values, labels, dropped: body.len() - kept.len() })
    }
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
fn refuse_summary_row(body: &[Row]) -> Result<()> {
    const WORDS: [&str; 6] = ["total", "totals", "grandtotal", "sum", "mean", "average"];
    let Some((last, above)) = body.split_last() else { return Ok(()) };
    for (column, cell) in last.cells.iter().enumerate() {
        let is_summary = WORDS.contains(&simplified(cell).trim_end_matches(':'));
        if is_summary && above.iter().all(|row| row.cells[column] != *cell) {
            let (line, column) = (last.line, column + 1);
            return Err(format!("row {line}, column {column}: '{cell}' {SUMMARY}").into());
        }
    }
    Ok(())
}

const SUMMARY: &str =
    "looks like a summary of the rows above; delete it, or move it up if it is data";

/// Reads a column under one decimal mark, or gives the position of a bad cell and the cause.
fn parse_column(
    cells: &[&str],
    comma_separated: bool,
) -> std::result::Result<Vec<f64>, (usize, &'static str)> {
    let readings: Vec<_> =
        cells.iter().map(|c| [number(c, '.', ','), number(c, ',', '.')]).collect();
    if let Some(at) = readings.iter().position(|both| *both == [None, None]) {
        return Err((at, "is not a plain, finite number; correct it, or write NA"));
    }
    let [not_point, not_comma] = [0, 1].map(|mark| readings.iter().position(|r| r[mark].is_none()));
    if let (Some(one), Some(other)) = (not_point, not_comma) {
        return Err((one.max(other), "has another decimal mark than the rows above; use one"));
    }

    // 1.234 reads both ways, until a cell like 1.5 or 1.234,5 shows what its mark means.
    let is_shown =
        |mark| cells.iter().zip(&readings).any(|(c, r)| c.contains(mark) && r.contains(&None));
    // Files split by commas have decimal points, though 987 beside 1.234 raises doubt again.
    let has_hundreds = cells.iter().any(|c| c.len() == 3 && c.parse::<u16>().is_ok());
    let point_is_known = is_shown('.') || (comma_separated && not_point.is_none() && !has_hundreds);
    let comma_is_known = is_shown(',');
    let is_ambiguous = |(cell, [point, comma]): (&&str, &[Option<f64>; 2])| {
        let is_known = if cell.contains('.') { point_is_known } else { comma_is_known };
        point.is_some() && comma.is_some() && point != comma && !is_known
    };
    if let Some(at) = cells.iter().zip(&readings).position(is_ambiguous) {
        return Err((
            at,
            "is ambiguous; remove the mark if it groups thousands, or append a 0 if it is decimal",
        ));
    }

    let values: Vec<_> =
        readings.iter().filter_map(|r| r[usize::from(not_point.is_some())]).collect();
    if ends_with_total(&values) { Err((values.len() - 1, SUMMARY)) } else { Ok(values) }
}

fn number(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let cell = cell.replace('−', "-");
    let (whole, fraction) = cell.split_at(cell.find(decimal).unwrap_or(cell.len()));
    let separators = [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let mut groups = whole.strip_prefix(['-', '+']).unwrap_or(whole).split(separators);
    let first = groups.next()?;
    let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if !groups.all(|group| can_lead && group.len() == 3 && group.parse::<u16>().is_ok()) {
        return None;
    }
    let plain = whole.replace(separators, "") + &fraction.replace(decimal, ".");
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Catches a total in any language, or with no label. Among few or small values it could be chance.
fn ends_with_total(values: &[f64]) -> bool {
    let Some((last, above)) = values.split_last() else { return false };
    above.iter().filter(|&&value| value != 0.0).count() >= 5
        && above.iter().all(|value| value.abs() < last.abs())
        && (above.iter().sum::<f64>() / last - 1.0).abs() < 1e-9
}
