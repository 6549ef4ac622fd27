//! Fits text without a font: the viewer chooses that, so widths are those of a wide one.

const MOST_LINES: usize = 3;

/// The most pixels that `text` is likely to take at this font size.
pub fn width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        ' ' | 'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' => 0.33,
        'f' | 'r' | 't' | 'I' | '(' | ')' | '-' | '/' | '!' => 0.42,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.0,
        'a'..='z' | '0'..='9' => 0.64,
        _ if c.is_ascii() => 0.84,
        _ => 1.1,
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// Breaks `text` into lines that fit in `room` pixels and hold only what XML allows.
pub fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let is_blank =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let words: Vec<&str> = text.split(is_blank).filter(|word| !word.is_empty()).collect();
    let text = words.join(" ");
    let (mut rest, mut lines) = (text.as_str(), Vec::new());
    while !rest.is_empty() {
        let Some(end) = overflow(rest, size, room) else {
            lines.push(rest.to_owned());
            break;
        };
        if lines.len() + 1 == MOST_LINES {
            let end = overflow(rest, size, room - width("…", size)).unwrap_or(end);
            lines.push(format!("{}…", &rest[..end]));
            break;
        }
        let (line, after) = rest.split_at(rest[..end].rfind(' ').unwrap_or(end));
        lines.push(line.to_owned());
        rest = after.trim_start();
    }
    lines
}

/// Where the first character that does not fit starts.
fn overflow(text: &str, size: f64, mut room: f64) -> Option<usize> {
    let found = text.char_indices().find(|&(at, c)| {
        room -= width(&text[at..at + c.len_utf8()], size);
        room < 0.0
    });
    found.map(|(at, _)| at)
}
