//! `lifejump render`: a picture of one generation, or an animation of several.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use lifejump::render::{FilmOptions, Framing, Painter, Scale, Style, Viewport};
use lifejump::{BigUint, Error, Pattern, Rect};

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::flags::{
    CheckpointFlags, CommonFlags, CountFlags, FILE_HELP, MAX_OUTPUT, ThemeName,
};
use crate::cli::input::{self, Reader};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::units::{self, positive_count};

const EXAMPLES: &str = "\
Examples:
  lifejump render acorn.rle -g 1e12 -o far.png               the whole pattern, however large
  lifejump render gun.rle --scale 12 --theme light -o a.svg  12 pixels a cell
  lifejump render lwss.rle -o lwss.gif                       one period, following the ship
  lifejump render gun.rle -o gun.gif                         one period, once the stream flows
  lifejump render acorn.rle --frames 200 --step 8 -o a.gif   any stretch of time";

/// Draw a pattern as a PNG, an SVG or an animated GIF
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    count: CountFlags,

    /// Write to OUT, which ends in .png, .svg or .gif; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Write in this format, whatever OUT's extension is
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Kind>,

    /// Fail rather than write more than SIZE [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = units::size)]
    max_output: Option<u64>,

    #[command(flatten)]
    picture: PictureFlags,

    #[command(flatten)]
    film: FilmFlags,

    #[command(flatten)]
    common: CommonFlags,

    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

// What a picture shows and how it looks.
#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
struct PictureFlags {
    /// The size in pixels [default: what the pattern needs, up to 1280x960]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,

    /// Pixels to a cell: 8, or to zoom out 1/8, 1/2^40 [default: the largest that fits]
    #[arg(long, value_name = "S", value_parser = scale)]
    scale: Option<Scale>,

    /// Frame this rectangle of cells instead of the whole pattern; x grows right and y down
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    window: Option<Rect>,

    /// The colours
    #[arg(long, value_enum, default_value_t)]
    theme: ThemeName,

    /// Draw no lines between large cells
    #[arg(long)]
    no_grid: bool,

    /// Draw the cells of a hexagonal rule as squares, as they are stored
    #[arg(long)]
    squares: bool,
}

// How a GIF moves.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Animation")]
struct FilmFlags {
    /// The number of frames [default: one period, or 100 if the pattern does not repeat]
    #[arg(long, value_name = "N", value_parser = frames)]
    frames: Option<u32>,

    /// Generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = positive_count)]
    step: Option<BigUint>,

    /// Frames a second, from 1 to 50 [default: 20, or fewer for a short loop]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: Option<u32>,

    /// Hold the camera still while a spaceship or puffer moves
    #[arg(long)]
    no_follow: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Png,
    Svg,
    Gif,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let kind = self.kind()?;
        // An impossible size should not come to light only after a long jump.
        let framing = self.picture.framing();
        framing.of(&Pattern::default()).map_err(|error| self.picture.too_large(error))?;
        let output = Output::prepare(Some(&self.output))?;
        output.check_apart_from(self.checkpoint.checkpoint.as_deref())?;
        let (reader, label) = (
            Reader::new(&self.common.rules.with_named_marks(), Some(&self.file))?,
            input::label(&self.file),
        );
        let pattern =
            reader.load_advanced(&self.file, &self.count, &self.checkpoint, &session)?.pattern;

        let style = Style::default().theme(self.picture.theme.into()).grid(!self.picture.no_grid);
        let limit = self.max_output.unwrap_or(MAX_OUTPUT);
        if kind == Kind::Gif {
            let options = self.film.options().framing(framing).style(style);
            let generation = pattern.generation().clone();
            let labelled = |label| {
                let mut bar = session.bar();
                session.observed(move |progress| bar.poll(progress, label))
            };
            let mut film = options
                .context(labelled("measuring the frames"))
                .plan(pattern)
                .map_err(|error| self.picture.too_large(error).about(&label))?;
            if !film.loops() && self.film.frames.is_none() {
                let frames = film.frames();
                session.note(format_args!(
                    "found no loop, so there are {frames} frames; --frames and --step choose otherwise"
                ));
            } else if *film.first_generation() != generation {
                let first = film.first_generation();
                session
                    .note(format_args!("the loop starts at generation {first}, once it repeats"));
            }
            film.set_context(labelled("drawing"));
            write_capped(&output, limit, |out| film.write_gif(out))?;
            session.discard(film);
        } else {
            if pattern.is_empty() {
                session.note(format_args!("{label}: the pattern is empty"));
            }
            let viewport = framing.of(&pattern).map_err(|error| self.picture.too_large(error))?;
            let painter = Painter::with_context(&pattern, session.context())?;
            write_capped(&output, limit, |out| match kind {
                Kind::Svg => painter.write_svg(&viewport, &style, out),
                _ => painter.write_png(&viewport, &style, out),
            })?;
            session.discard((painter, pattern));
        }
        Ok(Status::Done)
    }

    fn kind(&self) -> Result<Kind> {
        let named = || Kind::from_str(self.output.extension()?.to_str()?, true).ok();
        let kind = self.to.or_else(named).ok_or_else(|| {
            Failure::usage("the name does not say what kind of picture to make")
                .about(self.output.display())
                .hint("end it in .png, .svg or .gif, or give --to png, svg or gif")
        })?;
        if kind != Kind::Gif && self.film != FilmFlags::default() {
            return Err(Failure::usage("--frames, --step, --fps and --no-follow are for a GIF")
                .hint("give an OUT that ends in .gif, or use -g to choose one generation"));
        }
        if kind != Kind::Svg && self.output == Path::new("-") && io::stdout().is_terminal() {
            return Err(Failure::usage("a terminal cannot show this kind of file")
                .hint("write it to a file or a pipe, or use `lifejump view`"));
        }
        Ok(kind)
    }
}

impl PictureFlags {
    fn framing(&self) -> Framing {
        let mut framing = Framing::default().squares(self.squares);
        if let Some((width, height)) = self.size {
            framing = framing.size(width, height);
        }
        framing = self.scale.iter().cloned().fold(framing, Framing::scale);
        self.window.iter().cloned().fold(framing, Framing::window)
    }

    fn too_large(&self, error: Error) -> Failure {
        Failure::from(error).way_out(match self.size {
            Some(_) => "give a smaller --size",
            None => "leave out --scale to fit the pattern, or show a part with --window or --size",
        })
    }
}

impl FilmFlags {
    fn options(&self) -> FilmOptions {
        let mut options = FilmOptions::default().follow(!self.no_follow);
        options = self.frames.into_iter().fold(options, FilmOptions::frames);
        options = self.step.iter().cloned().fold(options, FilmOptions::step);
        self.fps.into_iter().fold(options, FilmOptions::fps)
    }
}

fn frames(text: &str) -> Result<u32, Error> {
    let most = FilmOptions::MAX_FRAMES;
    let frames = u32::try_from(positive_count(text)?).ok().filter(|&frames| frames <= most);
    frames.ok_or_else(|| Error::Limit(format!("an animation has at most {most} frames")))
}

/// `WxH`, or one number for a square.
fn size(text: &str) -> Result<(u32, u32), Error> {
    let side = |text| match positive_count(text) {
        Ok(side) => u32::try_from(side).map_err(|_| {
            Error::Limit(format!("a picture has at most {} pixels a side", Viewport::MAX_SIDE))
        }),
        Err(limit @ Error::Limit(_)) => Err(limit),
        Err(_) => {
            Err(Error::Invalid("expected a width and a height above 0, as in 1920x1080".into()))
        }
    };
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    Ok((side(width)?, side(height)?))
}

/// `N` pixels to a cell, or `1/N`.
fn scale(text: &str) -> Result<Scale, Error> {
    let count = |text| {
        positive_count(text).map_err(|error| match error {
            Error::Limit(_) => error,
            _ => Error::Invalid(
                "expected whole pixels to a cell, such as 8, or 1/N for N cells to a pixel".into(),
            ),
        })
    };
    match text.strip_prefix("1/") {
        Some(cells) => Ok(Scale::cells_per_pixel(count(cells)?)),
        None => u16::try_from(count(text)?)
            .map(Scale::pixels_per_cell)
            .map_err(|_| Error::Limit(format!("a cell has at most {} pixels a side", u16::MAX))),
    }
}

/// Runs `fill`, and fails once it writes more than `limit` bytes. The size of a compressed picture
/// cannot be known beforehand.
fn write_capped(
    output: &Output,
    limit: u64,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<()> {
    output.write(|out| {
        let mut out = Capped { out, room: Some(limit) };
        let outcome = fill(&mut out);
        out.room.ok_or_else(|| {
            Failure::limit(format!("the picture takes more than the limit of {limit} bytes"))
                .hint("give a smaller --size, fewer --frames, or a larger --max-output")
        })?;
        Ok(outcome?)
    })
}

struct Capped<'a> {
    out: &'a mut dyn Write,
    /// `None` once the limit has been passed.
    room: Option<u64>,
}

impl Write for Capped<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.and_then(|room| room.checked_sub(bytes.len() as u64));
        self.room.ok_or(io::ErrorKind::FileTooLarge)?;
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
