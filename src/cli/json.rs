//! The JSON that commands print: one object on one line for each FILE, with every integer a decimal
//! string, because any of them can pass 2^53.

use std::fmt::Display;
use std::path::Path;

use lifejump::{Format, Pattern, Rect};
use serde_json::{Value, json};

pub fn integer(number: impl Display) -> Value {
    number.to_string().into()
}

pub fn rect(rect: Option<&Rect>) -> Value {
    rect.and_then(|rect| rect.record().to_json().ok()).into()
}

/// The keys that every report on a pattern opens with. Add more with `object["key"] = value`.
pub fn pattern(file: &Path, format: Format, pattern: &Pattern) -> Value {
    json!({
        "file": file.to_string_lossy(),
        "format": format.name(),
        "name": pattern.name(),
        "rule": pattern.rule().to_string(),
        "generation": integer(pattern.generation()),
        "population": integer(pattern.population()),
        "bounds": rect(pattern.bounds().as_ref()),
        "background": if pattern.background_is_alive() { "alive" } else { "dead" },
        "digest": pattern.digest().to_string(),
    })
}

/// `value` as a line that cannot steer a terminal. JSON itself escapes only the ASCII controls.
pub fn line(value: &Value) -> String {
    let mut line = String::new();
    for c in value.to_string().chars() {
        if matches!(c, ' '..='~') || lifejump::printable(c.encode_utf8(&mut [0; 4])).starts_with(c)
        {
            line.push(c);
        } else {
            line += &format!("\\u{:04x}", u32::from(c));
        }
    }
    line + "\n"
}
