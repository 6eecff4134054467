//! A program written for release 0.1.0, which uses every item that was public then.
//!
//! If it stops compiling or passing, so do users' programs: mend the library, not this file.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use lifejump::{
    BigInt, BigUint, CancelHandle, CensusEntry, Control, Cycle, Diff, Digest, Error, ErrorKind,
    Format, IdentifyOptions, Identity, Kind, Limits, Loaded, Outlook, Pattern, Point, Progress,
    ReadOptions, Rect, Result, Rule, RuleSearch, Sample, Series, SoupOptions, Spacing, StopReason,
    SyntaxError, Transform, Universe, WriteOptions, default_memory, parse_count, printable,
};

const GLIDER: &str = "bo$2bo$3o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";

fn big(number: u64) -> BigUint {
    number.into()
}

/// Compiles only if each type has the traits, and is `Send`, `Sync` and `Debug` too.
macro_rules! assert_traits {
    ([$($bounds:tt)*]: $($type:ty),+) => {{
        fn has<T: Send + Sync + Debug + 'static + $($bounds)*>() {}
        $(has::<$type>();)+
    }};
}

#[test]
fn types_keep_their_traits_and_stay_send_and_sync() {
    assert_traits!([]: Universe);
    assert_traits!([Iterator<Item = Result<Sample>>]: Series);
    assert_traits!([std::error::Error + From<std::io::Error> + From<SyntaxError>]: Error);
    assert_traits!([std::error::Error + Clone + Eq]: SyntaxError);
    assert_traits!([Clone]: Loaded, WriteOptions, Progress, Diff);
    assert_traits!([Clone + Default]: ReadOptions, RuleSearch, CancelHandle);
    assert_traits!([Clone + Default]: IdentifyOptions, SoupOptions);
    assert_traits!([Clone + PartialEq]: Identity, Outlook);
    assert_traits!([Clone + Eq]: CensusEntry, Sample, Spacing);
    assert_traits!([Clone + Eq + Hash]: Rect, Cycle);
    assert_traits!([Clone + Eq + Hash + Default]: Point, Pattern, Rule);
    assert_traits!([Copy + Eq]: Control, Limits);
    assert_traits!([Copy + Eq + Hash]: ErrorKind, Format, Kind, StopReason, Transform);
    assert_traits!([Copy + Ord + Hash]: Digest);
    assert_traits!([Display]: Digest, Format, Kind, Rule);
    assert_traits!([FromStr<Err = Error>]: Format, Pattern, Rule);
}

#[test]
fn counts_and_errors() -> Result<()> {
    assert_eq!(parse_count("2^10-1")?, big(1023));
    let _: fn(&str) -> String = printable;
    assert_eq!(printable("a\u{1b}"), "a\u{fffd}");
    assert!(default_memory() > 0u64);

    let Err(Error::Syntax(syntax)) = "1\no?".parse::<Pattern>() else { panic!("it was read") };
    let syntax: Box<SyntaxError> = syntax;
    assert_eq!((syntax.line(), syntax.column()), (Some(2u64), 2u64));
    assert!(syntax.cause().contains('?'));
    assert_eq!(Error::Invalid(String::new()).kind(), ErrorKind::Input);
    assert_eq!(Error::Io(std::io::ErrorKind::Other.into()).kind(), ErrorKind::Io);
    assert_eq!(Error::Limit(String::new()).kind(), ErrorKind::Limit);
    assert_eq!(Error::Cancelled.kind(), ErrorKind::Cancelled);
    let too_large = SoupOptions::default().memory(1 << 20).generate(1 << 16, 1 << 16);
    let Err(Error::Memory { needed, limit, .. }) = too_large else { panic!("it fitted") };
    assert!(needed > limit && limit == 1u64 << 20);
    let _: Result<(), String> = Ok(());
    Ok(())
}

#[test]
fn rules() -> Result<()> {
    assert_eq!("23/3".parse::<Rule>()?, Rule::life());
    assert_eq!(Rule::default().to_string(), "B3/S23");
    let text = "@RULE Still\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n\
                @COLORS\n2 1 2 3\n";
    let search = RuleSearch::default().folder("rules").installed().keep_history(true);
    let still = Rule::parse_with("Still", &search.inline(text, 1u64))?;
    assert_eq!((still.states(), still.color(2u8)), (3u16, Some([1u8, 2, 3])));
    assert!("B0/S2".parse::<Rule>()?.background_is_alive(&big(1)));
    Ok(())
}

#[test]
fn patterns() -> Result<()> {
    let glider: Pattern = GLIDER.parse()?;
    assert!(Pattern::new(Rule::life()).is_empty() && !glider.background_is_alive());
    assert_eq!((glider.rule(), glider.generation()), (&Rule::life(), &big(0)));
    assert_eq!(glider.population(), big(5));
    let square = Rect { x: BigInt::ZERO, y: BigInt::ZERO, width: big(3), height: big(3) };
    assert_eq!(glider.bounds(), Some(square));
    assert_eq!(glider.digest().to_string(), "10375587b460a2fa13c70d8f2d5ee26c");

    let named = glider.clone().with_name("Glider").with_comments(["small"]).with_generation(7)?;
    assert_eq!((named.name(), named.comments()), (Some("Glider"), &["small".to_owned()][..]));
    assert_ne!(named.with_rule("B36/S23".parse()?)?, glider);

    let cells: Vec<(Point, u8)> = glider.cells().collect();
    assert_eq!(cells[0], (Point { x: 1.into(), y: 0.into() }, 1));
    let mut copy = Pattern::from_cells(Rule::life(), cells)?;
    copy.set(0, 0, 1)?;
    assert_eq!(copy.get(0, 0), 1u8);
    let top = Rect::new(0, 0, 3, 1);
    assert_eq!((copy.cells_in(&top).count(), copy.crop(&top)?.population()), (2, big(2)));
    assert_eq!(copy.union(&glider)?, copy);
    assert_eq!(copy.intersection(&glider)?, glider);
    assert_eq!(copy.difference(&glider)?, copy.xor(&glider)?);
    assert_eq!(glider.offset_to(&glider.shifted(4, -5)), Some(Point::new(4, -5)));
    let Diff { cells, only_in_first, only_in_second, changed, .. } = copy.diff(&glider)?;
    assert_eq!([cells.population(), only_in_first, only_in_second, changed], [1, 1, 0, 0].map(big));
    Ok(())
}

#[test]
fn transforms() -> Result<()> {
    use Transform::*;
    let cell = Pattern::from_cells(Rule::life(), [(Point::new(1, 2), 1)])?;
    for turn in [Identity, Rotate90, Rotate180, Rotate270, FlipX, FlipY, Transpose, AntiTranspose] {
        // No wildcard: users may match on all eight.
        let (x, y) = match turn {
            Identity => (1, 2),
            Rotate90 => (-2, 1),
            Rotate180 => (-1, -2),
            Rotate270 => (2, -1),
            FlipX => (-1, 2),
            FlipY => (1, -2),
            Transpose => (2, 1),
            AntiTranspose => (-2, -1),
        };
        assert_eq!(cell.transformed(turn)?.get(x, y), 1);
    }
    Ok(())
}

#[test]
fn reading_and_writing() -> Result<()> {
    use Format::*;
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("patterns/glider.rle");
    let glider = Pattern::load(&path)?;
    assert_eq!(Format::from_path(&path), Some(Rle));
    let options = ReadOptions::default().rule(Rule::life()).rules(RuleSearch::default());
    let options = options.memory(64 << 20);
    let Loaded { pattern, format, count, notes, .. } = options.open(&path)?;
    assert_eq!((&pattern, format, count, notes), (&glider, Rle, None, Vec::<String>::new()));
    assert_eq!(options.read_challenge("4\nooo\n".as_bytes())?.count, Some(big(4)));
    assert_eq!(Pattern::from_apgcode("xs4_33")?.to_text(Text)?, "oo\noo\n");

    for format in [Text, Rle, Macrocell, Cells, Life105, Life106, MCell] {
        assert_eq!(format.name().parse::<Format>()?, format);
        let (mut plain, mut packed) = (Vec::new(), Vec::new());
        glider.write(&mut plain, format)?;
        let writer = WriteOptions::new(format).gzip(true).max_bytes(1 << 20).memory(64 << 20);
        writer.write(&glider, &mut packed)?;
        assert_eq!(options.read(&plain[..])?.pattern, glider);
        assert_eq!(options.read(&packed[..])?.pattern, glider);
    }
    let losses: Vec<String> = WriteOptions::new(Apgcode).losses(&glider.shifted(1, 1));
    assert_eq!(losses.len(), 1);
    Ok(())
}

#[test]
fn advancing() -> Result<()> {
    let start: Pattern = R_PENTOMINO.parse()?;
    let mut universe = Universe::with_limits(start.clone(), Limits::default().threads(1usize));
    universe.advance(1000)?;
    universe.advance_with(103u8, |progress: &Progress| {
        let Progress { generation, memory, .. } = progress;
        match (*generation > big(1103), *memory == u64::MAX) {
            (true, _) => Control::Stop,
            (_, true) => Control::Pause,
            _ => Control::Continue,
        }
    })?;
    assert_eq!((universe.generation(), universe.rule()), (&big(1103), &Rule::life()));
    assert_eq!(universe.population()?, big(116));
    assert_eq!(universe.bounds()?, Some(Rect::new(-240, -258, 501, 525)));
    assert_eq!(universe.pattern()?, start.advanced(1103)?);

    universe.load(start.clone());
    universe.set_rule("B/S".parse()?)?;
    universe.advance(BigInt::from(1))?;
    assert!(universe.into_pattern()?.is_empty());

    let mut series = Series::new(Universe::new(start.clone()), 4, Spacing::Doubling)?;
    let Sample { generation, population, bounds, .. } =
        series.next_with(|_: &Progress| Control::Continue).unwrap()?;
    assert_eq!((generation, population, bounds), (big(0), big(5), start.bounds()));
    assert_eq!(Series::new(series.into_universe(), 4, Spacing::Every(big(2)))?.count(), 3);
    Ok(())
}

#[test]
fn identifying() -> Result<()> {
    let (glider, r_pentomino): (Pattern, Pattern) = (GLIDER.parse()?, R_PENTOMINO.parse()?);
    let Identity { kind, cycle, apgcode, lifespan, final_population, census, outlook, .. } =
        glider.identify()?;
    assert_eq!((kind, apgcode, outlook), (Kind::Spaceship, Some("xq4_153".to_owned()), None));
    assert_eq!((lifespan, final_population), (Some(0u64), Some(big(5))));
    let census: Vec<CensusEntry> = census.unwrap();
    let CensusEntry { apgcode, name, count, .. } = census[0].clone();
    let name: Option<&'static str> = name;
    assert_eq!((apgcode, name, count), ("xq4_153".to_owned(), Some("glider"), 1u64));
    let cycle: Cycle = cycle.unwrap();
    assert_eq!([&cycle.dx, &cycle.dy], [&BigInt::from(1); 2]);
    assert_eq!((&cycle.period, cycle.speed()), (&big(4), Some("c/4 diagonal".to_owned())));

    let options = IdentifyOptions::default()
        .max_generations(500u64)
        .time_limit(Duration::MAX)
        .limits(Limits::default().memory(64u64 << 20));
    assert_eq!(options.cycle(&glider)?, Some(cycle));
    assert_eq!(options.identify(&r_pentomino)?.kind, Kind::Unknown);
    let early = options.identify_with(&r_pentomino, |_: &Progress| Control::Continue)?;
    let Outlook { reason, generations, population, growth, .. } = early.outlook.unwrap();
    assert_eq!((reason, generations, population), (StopReason::Generations, 500u64, big(174)));
    let _: Option<f64> = growth;
    let _ = [StopReason::Time, StopReason::Memory, StopReason::Explosion];

    use Kind::*;
    let kinds = [StillLife, Oscillator, Dies, Settles, Gun, Puffer].map(|kind| kind.to_string());
    assert_eq!(kinds, ["still life", "oscillator", "dies", "settles", "gun", "puffer"]);
    Ok(())
}

#[test]
fn soups() -> Result<()> {
    let options = SoupOptions::default().seed(7u64).density(0.5f64).rule(Rule::life());
    let soup = options.generate(16u32, 16u32)?;
    assert_eq!(soup, Pattern::soup(16u32, 16u32, 7u64)?);
    assert_eq!(soup.digest().to_string(), "14d8780416e44f5e1cd618e2c5bc9f6f");
    Ok(())
}

#[cfg(feature = "render")]
#[test]
fn pictures() -> Result<()> {
    use lifejump::render::{Animation, Framing, Image, Painter, Scale, Style, Theme, Viewport};
    assert_traits!([]: Painter, Animation<Vec<u8>>);
    assert_traits!([Clone + Default]: Framing, Style);
    assert_traits!([Clone + Eq]: Image);
    assert_traits!([Clone + Eq + Hash]: Scale, Viewport);
    assert_traits!([Copy + Eq + Hash + Default]: Theme);
    assert_eq!((Viewport::MAX_SIDE, Viewport::MAX_PIXELS), (65_535u32, 1u64 << 26));
    assert_eq!(Scale::cells_per_pixel(1u8), Scale::pixels_per_cell(1u16));
    assert_eq!(Theme::default(), Theme::Dark);

    let glider: Pattern = GLIDER.parse()?;
    let framing = Framing::default().size(6, 6).scale(Scale::pixels_per_cell(2)).margin(false);
    let viewport = framing.around(&Rect::new(0, 0, 3, 3))?;
    let beside = Viewport::new(&Point::new(-1, 0), Scale::pixels_per_cell(2), 6, 6)?;
    assert_eq!(beside.shifted(2, 0, 2u8), viewport);
    assert_eq!((viewport.width(), viewport.height()), (6u32, 6u32));

    let painter = Painter::new(&glider);
    assert_eq!(painter.pattern(), &glider);
    let style = Style::default().theme(Theme::Light).grid(false).mark_specks(false);
    let image: Image = painter.paint(&viewport, &style);
    assert_eq!((image.width(), image.height(), image.background()), (6u32, 6u32, [255u8; 3]));
    assert!(image.shows_cells(2u32, 0u32) && image.color(2, 0) != image.background());
    let (mut png, mut svg) = (Vec::new(), Vec::new());
    image.write_png(&mut png)?;
    image.write_svg(&mut svg)?;
    assert!(png.starts_with(b"\x89PNG") && svg.starts_with(b"<svg"));
    let mut animation = Animation::new(Vec::new(), &image, Duration::from_millis(50))?;
    animation.push(&image)?;
    assert!(animation.finish()?.starts_with(b"GIF89a"));
    Ok(())
}
