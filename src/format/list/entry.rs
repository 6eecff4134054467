//! One pattern of a list, whose cells may not have been read yet.

use std::sync::Arc;

use crate::context::Context;
use crate::context::pipeline::Queued;
use crate::error::{Error, Result};
use crate::format::draft::Draft;
use crate::format::input::{HEAD, Input};
use crate::format::kind::Format;
use crate::format::options::{Loaded, ReadOptions};
use crate::format::read::read_any;
use crate::format::source::Source;
use crate::format::text::trim_start;
use crate::format::{apgcode, rle};
use crate::pattern::Pattern;
use crate::rule::Rule;

pub enum Entry {
    Text(EntryText),
    Pattern(Pattern),
}

/// The lines of one pattern.
pub struct EntryText {
    pub(super) options: Arc<ReadOptions>,
    pub(super) form: Form,
    pub(super) text: Vec<u8>,
    /// The number of the first of these lines, and of the first that is no comment.
    pub(super) first_line: u64,
    pub(super) line: u64,
    /// The rule that it names, if the list has looked that up. Patterns that share a rule share
    /// what has been compiled for it.
    pub(super) named: Option<Arc<KnownRule>>,
    /// Where its cells start, if it is RLE and all else in it is of the usual kind.
    pub(super) cells: Option<usize>,
}

pub struct KnownRule {
    pub spelling: String,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Rle,
    /// RLE that the list has gone on from without a `!`.
    CutOff,
    Apgcode,
    /// A whole file, of any format.
    File,
}

impl Queued for Entry {
    fn bytes(&self) -> u64 {
        let held = match self {
            Self::Text(entry) => entry.text.capacity() as u64,
            Self::Pattern(pattern) => pattern.memory(),
        };
        size_of::<Self>() as u64 + held
    }
}

impl Entry {
    /// The line on which it starts, if it is from a file.
    pub fn line(&self) -> Option<u64> {
        match self {
            Self::Text(entry) => Some(entry.line),
            Self::Pattern(_) => None,
        }
    }

    /// Its rule and its text from the first cell on, if it is RLE under a rule of two states on the
    /// plane, and says nothing else that [`load`](Self::load) would act on.
    pub fn plain_rle(&self) -> Option<(Rule, &[u8])> {
        let Self::Text(entry) = self else { return None };
        let cells = entry.cells.filter(|_| entry.form == Form::Rle)?;
        let own = entry.named.as_ref().map(|named| &named.rule);
        let chosen = entry.options.rule.as_ref();
        if own.iter().chain(&chosen).any(|rule| rule.states() > 2 || rule.grid().is_some()) {
            return None;
        }
        Some((chosen.or(own).cloned().unwrap_or_default(), trim_start(&entry.text[cells..])))
    }

    /// The pattern. Any fault of its text names its line.
    pub fn load(&self, context: &Context) -> Result<Loaded> {
        match self {
            Self::Text(entry) => entry.load(context).map_err(|error| match error {
                Error::Invalid(cause) => Error::Invalid(format!("line {}: {cause}", entry.line)),
                Error::Limit(cause) => Error::Limit(format!("line {}: {cause}", entry.line)),
                error => error,
            }),
            Self::Pattern(pattern) => {
                let pattern = pattern.clone();
                Ok(Loaded { pattern, format: Format::Rle, count: None, notes: Vec::new() })
            }
        }
    }
}

impl EntryText {
    fn load(&self, context: &Context) -> Result<Loaded> {
        let options = ReadOptions::clone(&self.options).context(context.clone());
        let source = Source { bytes: Box::new(&self.text[..]), is_zip: false };
        let mut input = Input::new(source, context)?.at_line(self.first_line);
        let mut draft = Draft::new(&options, options.search.clone());
        if self.form == Form::File {
            return read_any(input, draft);
        }
        draft.known_rule = self.named.as_deref().map(|named| (&*named.spelling, &named.rule));

        while let Some(length) = input.line_up_to(1)? {
            match input.rest()[..length] {
                [] => input.skip_line()?,
                [b'#'] => rle::comment(&mut input, &mut draft)?,
                _ => break,
            }
        }
        if self.form == Form::Apgcode {
            let tree = apgcode::read(&mut input, &mut draft)?;
            return draft.finish(tree, Format::Apgcode);
        }
        let length = input.line_up_to(HEAD)?.unwrap_or(0);
        if let Some(ship) = rle::ShipLine::parse(&input.rest()[..length]) {
            draft.name_rule(&input, ship.rule)?;
            input.consume(ship.cells);
        }
        let tree = rle::read(&mut input, &mut draft)?;
        if self.form == Form::CutOff {
            return Err(Error::Invalid("the pattern is cut off: its cells end without `!`".into()));
        }
        draft.finish(tree, Format::Rle)
    }
}
