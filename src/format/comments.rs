//! Writes a pattern's name and comments so that they stay text: no part of them can be read as
//! cells, or steer a terminal.

use crate::error::printable;
use crate::pattern::Pattern;

/// Golly takes the rest of a line for cells after 10,000 bytes in a macrocell, and 20,000 in others.
const MAX_LINE: usize = 9000;

/// `text` without control characters, but for its tabs.
fn harmless(text: &str) -> String {
    Vec::from_iter(text.split('\t').map(printable)).join("\t")
}

/// `text` in one or more harmless pieces that each fit on a line.
pub fn pieces(text: &str) -> impl Iterator<Item = String> {
    let mut unwritten = Some(text);
    std::iter::from_fn(move || {
        let text = unwritten?;
        let cut = |bytes: usize| (0..=bytes.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let mut end = cut(MAX_LINE)?;
        let mut piece = harmless(&text[..end]);
        if piece.len() > MAX_LINE {
            // A control character of one byte has become three.
            end = cut(MAX_LINE / 3)?;
            piece = harmless(&text[..end]);
        }
        unwritten = (end < text.len()).then(|| &text[end..]);
        Some(piece)
    })
}

fn name_pieces(pattern: &Pattern) -> Vec<String> {
    let name = pattern.name.as_ref().map(|name| name.replace(['\n', '\r'], " "));
    name.map_or(Vec::new(), |name| pieces(&name).collect())
}

/// The line with `tag` and the name, if there is a name.
pub fn name_line(pattern: &Pattern, tag: &str) -> String {
    name_pieces(pattern).first().map_or(String::new(), |name| format!("{tag}{name}\n"))
}

/// Each line of each comment as `tagged` spells it, after what did not fit on the name's line.
pub fn comment_lines(pattern: &Pattern, tagged: impl Fn(&str) -> String) -> String {
    let lines = pattern.comments.iter().flat_map(|comment| comment.split(['\n', '\r']));
    let mut text = String::new();
    for line in name_pieces(pattern).into_iter().skip(1).chain(lines.flat_map(pieces)) {
        let tagged = tagged(&line);
        text += if line.is_empty() { tagged.trim_end() } else { &tagged };
        text.push('\n');
    }
    text
}
