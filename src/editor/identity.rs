//! What the selection or the pattern is, in a line and a few facts.

use super::Editor;
use super::engine::{Answer, Sent, Task};
use super::jobs::Purpose;
use crate::analysis::{IdentifyOptions, Identity, Kind};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

impl Editor {
    pub(super) fn identify(&mut self) -> Result<()> {
        let cells = self.selected()?;
        if cells.is_empty() {
            return Err(Error::Invalid("there are no cells to identify".into()));
        }
        self.jobs.drop_where(|purpose| matches!(purpose, Purpose::Identify));
        self.jobs.push(Purpose::Identify, Task::Identify(Sent(cells)));
        Ok(())
    }
}

pub fn identify(pattern: Pattern, context: Context) -> Result<Answer> {
    // Marks would only hide its objects.
    let pattern = pattern.unmarked(&context)?;
    let identity = IdentifyOptions::default().context(context).identify(&pattern)?;
    let rows = identity.rows().into_iter().filter(|(label, _)| *label != "kind");
    let facts = rows.map(|(label, text)| (label.into(), text.trim_start().into())).collect();
    Ok(Answer::Identified { summary: summary(&identity), facts })
}

fn summary(identity: &Identity) -> String {
    let cycle = identity.cycle.as_ref();
    let period = cycle.map(|cycle| format!(" of period {}", cycle.period)).unwrap_or_default();
    let speed = cycle.and_then(|cycle| cycle.speed()).map(|speed| format!(", {speed}"));
    let after = identity.lifespan.map(|span| format!(" after {span} generations"));
    let census = identity.census.iter().flatten();
    let only = census.filter(|entry| Some(&entry.apgcode) == identity.apgcode.as_ref());
    let name = only.filter_map(|entry| entry.name).next().map(|name| format!(": {name}"));
    let [speed, after, name] = [speed, after, name].map(Option::unwrap_or_default);
    match identity.kind {
        Kind::StillLife => format!("Still life{name}"),
        Kind::Oscillator => format!("Oscillator{period}{name}"),
        Kind::Spaceship => format!("Spaceship{period}{speed}{name}"),
        Kind::Gun => format!("Gun{period}"),
        Kind::Puffer => format!("Puffer{period}{speed}"),
        Kind::Dies => format!("Dies{after}"),
        Kind::Settles => format!("Settles{after}"),
        Kind::Unknown => "No period or end was found".into(),
    }
}
