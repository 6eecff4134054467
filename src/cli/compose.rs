//! `lifejump compose`: put patterns together.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Command, FromArgMatches};
use lifejump::{
    BigUint, Combine, Edit, EditOptions, Format, Part, Point, Rect, Transform, parse_count,
};

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::flags::{CommonFlags, FILE_HELP, OutputFlags};
use crate::cli::output::PatternOutput;
use crate::cli::session::Session;
use crate::cli::{parts, units};

const EXAMPLES: &str = "\
Examples:
  lifejump compose xq4_153 xq4_153 --turn flip-x --shift 20,1 | lifejump identify -
  lifejump compose gun.rle -g 120 eater.rle --at 40,26 -o both.rle
  lifejump compose big.mc big.mc --window 0,0,500,500 --mode subtract -o hole.mc

The edits after a PART apply to it, in the order given.";

/// Advance, turn, move and crop patterns, and put them together (RLE by default)
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
#[command(override_usage = "lifejump compose [OPTIONS] <PART> [EDIT]... [<PART> [EDIT]...]...")]
pub struct Args {
    #[command(flatten)]
    words: Words,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,
}

// The parts and edits, as the parser gathers them: by kind.
#[derive(clap::Args)]
struct ByKind {
    #[arg(value_name = "PART", required = true, help = FILE_HELP)]
    parts: Vec<PathBuf>,

    /// Advance the part by N generations
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(help_heading = "Edits")]
    generations: Vec<BigUint>,

    /// Take each of its periodic objects back N generations
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(help_heading = "Edits")]
    rewind: Vec<BigUint>,

    /// Rotate it clockwise or reflect it, about the cell (0, 0)
    #[arg(long, value_name = "T", value_parser = parts::transforms(), help_heading = "Edits")]
    turn: Vec<Transform>,

    /// Move it by this much; x grows right and y down
    #[arg(long, value_name = "DX,DY", allow_hyphen_values = true)]
    #[arg(help_heading = "Edits")]
    shift: Vec<Point>,

    /// Put the top-left corner of its bounds here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    #[arg(help_heading = "Edits")]
    at: Vec<Point>,

    /// Keep only its cells in this rectangle
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    #[arg(help_heading = "Edits")]
    window: Vec<Rect>,

    /// How it joins what came before [default: union]
    #[arg(long, value_name = "M", value_parser = modes(), help_heading = "Edits")]
    mode: Vec<Combine>,
}

fn modes() -> impl TypedValueParser<Value = Combine> {
    PossibleValuesParser::new(["union", "xor", "intersect", "subtract"]).map(|name| match &*name {
        "xor" => Combine::Xor,
        "intersect" => Combine::Intersection,
        "subtract" => Combine::Difference,
        _ => Combine::Union,
    })
}

enum Word {
    Part(PathBuf),
    Edit(Edit),
    Mode(Combine),
}

/// The parts and edits in the order of the command line.
struct Words(Vec<Word>);

impl FromArgMatches for Words {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = ByKind::from_arg_matches(matches)?;
        let mut words = Vec::new();
        let mut add = |id: &str, kind: &mut dyn Iterator<Item = Word>| {
            words.extend(matches.indices_of(id).into_iter().flatten().zip(kind));
        };
        add("parts", &mut given.parts.into_iter().map(Word::Part));
        add("generations", &mut given.generations.into_iter().map(Edit::Advance).map(Word::Edit));
        add("rewind", &mut given.rewind.into_iter().map(Edit::Rewind).map(Word::Edit));
        add("turn", &mut given.turn.into_iter().map(Edit::Turn).map(Word::Edit));
        add("shift", &mut given.shift.into_iter().map(Edit::Shift).map(Word::Edit));
        add("at", &mut given.at.into_iter().map(Edit::At).map(Word::Edit));
        add("window", &mut given.window.into_iter().map(Edit::Window).map(Word::Edit));
        add("mode", &mut given.mode.into_iter().map(Word::Mode));
        words.sort_by_key(|(index, _)| *index);
        Ok(Self(words.into_iter().map(|(_, word)| word).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|words| *self = words)
    }
}

impl clap::Args for Words {
    fn augment_args(command: Command) -> Command {
        ByKind::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ByKind::augment_args_for_update(command)
    }
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let words = &self.words.0;
        if !matches!(words.first(), Some(Word::Part(_))) {
            return Err(Failure::usage("an edit comes before the first PART")
                .hint("put each edit after the part that it changes"));
        }
        let session = Session::start(&self.common.engine)?;
        // Text would lose the rule and the position on the way through a pipe.
        let output = PatternOutput::prepare(&self.output, Format::Rle)?;
        let files = words.iter().filter_map(|word| match word {
            Word::Part(file) => Some(file.as_path()),
            _ => None,
        });
        let files = Vec::from_iter(files);
        let patterns = parts::load(&files, &self.common.rules.with_named_marks(), &session)?;
        parts::check_one_rule(&files, &patterns)?;

        let groups = words.chunk_by(|_, next| !matches!(next, Word::Part(_)));
        let parts = patterns.into_iter().zip(groups).map(|(loaded, words)| {
            words.iter().fold(Part::new(loaded.pattern), |part, word| match word {
                Word::Part(_) => part,
                Word::Edit(edit) => part.edit(edit.clone()),
                Word::Mode(mode) => part.mode(*mode),
            })
        });
        let whole = EditOptions::default().context(session.context()).compose(parts)?;
        output.write(&whole, &session)?;
        session.discard(whole);
        Ok(Status::Done)
    }
}
