//! The few commands of a LifeViewer script that the editor obeys.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use crate::format::script::Scripts;

/// A note names at most this many of the other commands.
const MAX_NAMED: usize = 8;
/// What follows one of these is for a later moment.
const LATER: [&str; 3] = ["T", "PAUSE", "POI"];

#[derive(Debug, Default, PartialEq)]
pub struct Script {
    /// Pixels to a cell.
    pub zoom: Option<f64>,
    /// From the middle of the pattern to that of the view, in cells.
    pub offset: [i64; 2],
    pub rate: Option<f64>,
    pub step: Option<BigUint>,
    pub plays: bool,
    ignored: BTreeSet<String>,
}

impl Script {
    /// What the scripts in `comments` say.
    pub fn of(comments: &[String]) -> Self {
        let mut words = Vec::new();
        let mut scripts = Scripts::default();
        for line in comments {
            scripts.read_words(line, |word| words.push(word));
        }
        let mut script = Self::default();
        let mut is_later = false;
        for (index, &word) in words.iter().enumerate() {
            is_later |= LATER.contains(&word);
            let argument = words.get(index + 1).copied().unwrap_or_default();
            let is_obeyed =
                (!is_later || word == "AUTOSTART") && script.obey(word, argument).is_some();
            let is_command = word.bytes().all(|letter| letter.is_ascii_uppercase());
            if !is_obeyed && is_command && word != "OFF" {
                script.ignored.insert(word.into());
            }
        }
        script
    }

    /// What to tell the user of the commands that are not obeyed.
    pub fn note(&self) -> Option<String> {
        let named = Vec::from_iter(self.ignored.iter().take(MAX_NAMED).map(String::as_str));
        let more = if self.ignored.len() > MAX_NAMED { " and more" } else { "" };
        (!named.is_empty()).then(|| {
            format!("the script has commands that are ignored: {}{more}", named.join(", "))
        })
    }

    fn obey(&mut self, command: &str, argument: &str) -> Option<()> {
        match command {
            "AUTOSTART" => self.plays = argument != "OFF",
            "ZOOM" | "Z" => {
                let zoom = number(argument).filter(|&zoom| zoom != 0.0)?;
                // A negative zoom counts cells to a pixel.
                self.zoom = Some(if zoom < 0.0 { -1.0 / zoom } else { zoom });
            }
            "X" => self.offset[0] = number(argument)?.round() as i64,
            "Y" => self.offset[1] = number(argument)?.round() as i64,
            "GPS" => self.rate = Some(number(argument)?),
            "STEP" => self.step = Some(argument.parse::<u64>().ok()?.max(1).into()),
            _ => return None,
        }
        Some(())
    }
}

/// A decimal number, or a fraction such as `1/4`.
fn number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|it| it.is_finite())
}
