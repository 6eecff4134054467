//! A pattern in the fragment of an address: `#pattern=…&rule=…&generation=…`.
//!
//! People keep links, so every later release must open these. The form above is version 1. A later
//! one that this could not open aright must say `version=N`; any other key is passed over.

use num_bigint::BigUint;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Editor;
use super::protocol::Event;
use crate::count::parse_count;
use crate::error::{Error, Result};
use crate::format::{Format, WriteOptions};
use crate::pattern::Pattern;

/// Browsers take addresses of 2 MiB, and escaping can make the text three times as long.
const MAX_RLE: u64 = 600_000;
/// A final `!` is escaped, or a forum would leave it out of the link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'$').remove(b'-').remove(b'_').remove(b'/');

pub struct Link {
    /// In any format.
    pub pattern: String,
    /// In place of the pattern's own.
    pub rule: Option<String>,
    /// The generation to run it to.
    pub generation: Option<BigUint>,
}

impl Link {
    pub fn parse(fragment: &str) -> Result<Self> {
        let fields = fragment.strip_prefix('#').unwrap_or(fragment).split('&');
        let value = |key: &str| {
            let text =
                fields.clone().find_map(|field| field.strip_prefix(key)?.strip_prefix('='))?;
            let text = percent_decode_str(text).decode_utf8_lossy();
            // A form writes blanks as `+`, and then it leaves no real one.
            let is_from_form = key == "pattern" && !text.contains(' ');
            let text = if is_from_form { text.replace('+', " ") } else { text.into() };
            Some(text).filter(|text| !text.is_empty())
        };
        if value("version").is_some_and(|version| version != "1") {
            return Err(Error::Invalid("the link is from a later release of lifejump".into()));
        }
        let rule = value("rule");
        let pattern = match value("pattern") {
            Some(pattern) => pattern,
            None if rule.is_some() => "x = 0, y = 0\n!".into(),
            None => return Err(Error::Invalid("the link has no pattern".into())),
        };
        let generation = value("generation").map(|text| parse_count(&text)).transpose()?;
        Ok(Self { pattern, rule, generation })
    }
}

impl Editor {
    /// Gives a link to the start and the generation that shows, or to that alone if the start is too
    /// large. The RLE names the rule.
    pub(super) fn link(&mut self) -> Result<()> {
        let options = WriteOptions::new(Format::Rle).context(self.context.clone());
        let options = options.max_bytes(MAX_RLE);
        let fragment = |pattern: &Pattern| {
            let mut rle = Vec::new();
            options.write(pattern, &mut rle).ok()?;
            let rle = String::from_utf8_lossy(&rle);
            let mut fragment = format!("#pattern={}", utf8_percent_encode(rle.trim_end(), ESCAPED));
            if pattern.generation() != self.scene.generation() {
                fragment += &format!("&generation={}", self.scene.generation());
            }
            Some(fragment)
        };
        let Some(fragment) = fragment(&self.start).or_else(|| fragment(self.pattern())) else {
            return Err(Error::Limit(
                "the pattern is too large for a link; save it as a file".into(),
            ));
        };
        self.tell(Event::Link { fragment });
        Ok(())
    }
}
