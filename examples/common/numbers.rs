//! Reads a column of numbers cell by cell, before it is known which decimal mark the column has.

pub const SUMMARY: &str =
    "looks like a summary of the rows above; delete it, or move it up if it is data";

/// A line of the file, and the text of a cell in it.
type Cell = (usize, String);

#[derive(Default)]
pub struct Numbers {
    point: Reading,
    comma: Reading,
    /// The kept values, read with a decimal point for as long as that is possible.
    values: Vec<f64>,
    /// The same with a decimal comma. It is held only while both marks are possible and disagree.
    with_comma: Option<Vec<f64>>,
    first_unreadable: Option<Cell>,
    has_hundreds: bool,
    last: Cell,
}

/// What the cells so far say of one decimal mark.
#[derive(Default)]
struct Reading {
    first_misfit: Option<Cell>,
    /// The first cell that holds this mark and has two different values.
    first_ambiguous: Option<Cell>,
    /// 1.234 reads both ways, until a cell like 1.5 or 1.234,5 shows what its mark means.
    is_shown: bool,
    total: Total,
}

impl Numbers {
    /// A cell whose row is not kept is checked all the same, and counts as evidence.
    pub fn read(&mut self, line: usize, cell: &str, is_kept: bool) {
        let here = || (line, cell.to_owned());
        let (point, comma) = (number(cell, '.', ','), number(cell, ',', '.'));
        let reads_both_ways = point.is_some() && comma.is_some();
        let is_ambiguous = reads_both_ways && point != comma;
        for (reading, mark, value) in [(&mut self.point, '.', point), (&mut self.comma, ',', comma)]
        {
            match value {
                Some(value) => reading.total.push(value),
                None => _ = reading.first_misfit.get_or_insert_with(here),
            }
            if cell.contains(mark) && is_ambiguous {
                reading.first_ambiguous.get_or_insert_with(here);
            }
            reading.is_shown |= cell.contains(mark) && !reads_both_ways;
        }
        if point.or(comma).is_none() {
            self.first_unreadable.get_or_insert_with(here);
        }
        self.has_hundreds |= cell.len() == 3 && cell.parse::<u16>().is_ok();
        self.last.0 = line;
        cell.clone_into(&mut self.last.1);

        let has_comma = self.point.first_misfit.is_some();
        if has_comma {
            if let Some(values) = self.with_comma.take() {
                self.values = values;
            }
        } else if self.comma.first_misfit.is_some() {
            self.with_comma = None;
        } else if is_ambiguous {
            self.with_comma.get_or_insert_with(|| self.values.clone());
        }
        if is_kept {
            self.values.extend(if has_comma { comma } else { point });
            self.with_comma.iter_mut().for_each(|values| values.extend(comma));
        }
    }

    /// The kept values under one decimal mark, or a bad cell and the cause.
    pub fn finish(self, comma_separated: bool) -> Result<Vec<f64>, (Cell, &'static str)> {
        let Numbers { point, comma, .. } = self;
        if let Some(cell) = self.first_unreadable {
            return Err((cell, "is not a plain, finite number; correct it, or write NA"));
        }
        let has_comma = point.first_misfit.is_some();
        if let (Some(one), Some(other)) = (point.first_misfit, comma.first_misfit) {
            return Err((one.max(other), "has another decimal mark than the rows above; use one"));
        }

        // Files split by commas have decimal points, though 987 beside 1.234 raises doubt again.
        let point_is_known =
            point.is_shown || (comma_separated && !has_comma && !self.has_hundreds);
        let doubts = [
            point.first_ambiguous.filter(|_| !point_is_known),
            comma.first_ambiguous.filter(|_| !comma.is_shown),
        ];
        if let Some(cell) = doubts.into_iter().flatten().min() {
            return Err((
                cell,
                "is ambiguous; remove the mark if it groups thousands, or append a 0 if it is decimal",
            ));
        }

        let total = if has_comma { comma.total } else { point.total };
        if total.is_last() { Err((self.last, SUMMARY)) } else { Ok(self.values) }
    }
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
#[derive(Default)]
struct Total {
    last: f64,
    // These three describe the values above the last.
    sum: f64,
    largest: f64,
    nonzero: usize,
}

impl Total {
    fn push(&mut self, value: f64) {
        let above = std::mem::replace(&mut self.last, value);
        self.sum += above;
        self.largest = self.largest.max(above.abs());
        self.nonzero += usize::from(above != 0.0);
    }

    fn is_last(&self) -> bool {
        self.nonzero >= 5
            && self.largest < self.last.abs()
            && (self.sum / self.last - 1.0).abs() < 1e-9
    }
}
