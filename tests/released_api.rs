//! A program that uses each name which a release's README, manual, examples or doc examples show.
//!
//! If it stops compiling or passing, so do users' programs: mend the library, not this file.

use lifejump::{
    Batch, BigInt, BigUint, CancelHandle, Checkpoint, Combine, CountingAllocator, Edit,
    EditOptions, Error, ErrorKind, FindOptions, Format, IdentifyOptions, Identity, Kind, Limits,
    OutputFile, Part, Pattern, Point, ReadOptions, Rect, Result, Rule, RuleSearch, SearchOptions,
    SearchResult, Series, SoupOptions, Spacing, Symmetry, Transform, Universe, WriteOptions,
    parse_count,
};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(|_| std::process::exit(3));

const GLIDER: &str = "bo$2bo$3o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";

fn big(number: u64) -> BigUint {
    number.into()
}

#[test]
fn counts_and_rules() -> Result<()> {
    ALLOCATOR.set_limit(4 << 30);
    assert_eq!(parse_count("2^10-1")?, big(1023));
    assert_eq!("23/3".parse::<Rule>()?.to_string(), Rule::life().to_string());
    let search = RuleSearch::default().folder("my-rules").installed();
    assert_eq!(Rule::parse_with("WireWorld", &search)?.states(), 4);
    Ok(())
}

#[test]
fn patterns() -> Result<()> {
    let glider: Pattern = GLIDER.parse()?;
    assert_eq!((glider.population(), glider.get(1, 0)), (big(5), 1));
    assert_eq!(glider.bounds(), Some(Rect::new(0, 0, 3, 3)));
    assert_eq!(Pattern::from_cells(Rule::life(), glider.cells_in(&Rect::new(0, 0, 3, 3)))?, glider);
    let states = glider.to_array(&Rect::new(0, 0, 3, 3))?;
    assert_eq!(Pattern::from_array(Rule::life(), 3, &states)?, glider);
    assert_eq!(glider.offset_to(&glider.shifted(4, -5)), Some(Point::new(4, -5)));

    let pair = glider.union(&glider.shifted(BigInt::from(10).pow(100), 0))?;
    assert_eq!(pair.intersection(&glider)?, glider);
    let diff = pair.diff(&glider)?;
    assert_eq!([diff.cells.population(), diff.only_in_first], [5, 5].map(big));
    let half_turn = glider.transformed(Transform::Rotate90)?.transformed(Transform::Rotate90)?;
    assert_eq!(half_turn, glider.transformed(Transform::Rotate180)?);
    assert_ne!(half_turn, glider.transformed(Transform::FlipX)?);

    assert_ne!(Pattern::soup(16, 16, 7)?, Pattern::soup(16, 16, 8)?);
    assert_eq!(SoupOptions::default().density(1.0).generate(8, 4)?.population(), big(32));
    Ok(())
}

#[test]
fn building() -> Result<()> {
    let glider: Pattern = GLIDER.parse()?;
    let part = Part::new(glider.clone());
    let other =
        part.clone().edit(Edit::Turn(Transform::Rotate180)).edit(Edit::At(Point::new(8, 8)));
    let both = Pattern::compose([part, other])?;
    let found = both.find(&glider)?;
    assert_eq!((found.count(), found.list()?.len()), (big(2), 2));
    assert_eq!(found.replaced(&Pattern::default())?, Pattern::default());
    let (dot, row): (Pattern, Pattern) = ("o!".parse()?, "3o!".parse()?);
    assert_eq!("obo!".parse::<Pattern>()?.metafy(&dot, &row, 4)?, "3obo3b3o!".parse()?);

    let (limits, handle) = (Limits::default().memory(64 << 20), CancelHandle::default());
    let edit = EditOptions::default().limits(limits).cancel_handle(handle.clone());
    let find = FindOptions::default().isolated(false).limits(limits).cancel_handle(handle.clone());
    assert_eq!(edit.combine(&row, &dot, Combine::Xor)?.population(), big(2));
    assert_eq!(find.find(&dot, &row)?.count(), big(3));
    handle.cancel();
    assert!(matches!(edit.combine(&row, &dot, Combine::Xor), Err(Error::Cancelled)));
    assert!(matches!(find.find(&dot, &row), Err(Error::Cancelled)));
    Ok(())
}

#[test]
fn reading_and_writing() -> Result<()> {
    let options = ReadOptions::default().rule("B36/S23".parse()?).memory(64 << 20);
    let options = options.cancel_handle(CancelHandle::default());
    let loaded = options.read("#N Glider\nx = 3, y = 3\nbo$2bo$3o!".as_bytes())?;
    let glider = loaded.pattern;
    assert_eq!((loaded.format, glider.name()), (Format::Rle, Some("Glider")));
    assert_eq!(glider.rule().to_string(), "B36/S23");
    assert_eq!(Pattern::from_apgcode("xs4_33")?.to_text(Format::Text)?, "oo\noo\n");

    let mut bytes = Vec::new();
    let short = WriteOptions::new(Format::Rle).max_bytes(9).cancel_handle(CancelHandle::default());
    assert_eq!(short.write(&glider, &mut bytes).unwrap_err().kind(), ErrorKind::Limit);
    glider.write(&mut bytes, Format::Macrocell)?;
    assert!(bytes.starts_with(b"[M2]"));

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("glider.mc.gz");
    glider.save(&path)?;
    assert_eq!(Pattern::load(&path)?, glider);
    OutputFile::prepare(&path)?.write(|out| writeln!(out, "633"))?;
    assert_eq!(std::fs::read_to_string(path)?, "633\n");
    Ok(())
}

#[test]
fn advancing() -> Result<()> {
    let start: Pattern = R_PENTOMINO.parse()?;
    let batch = Batch::new(Limits::default().threads(2));
    let answers = batch.run(&[1, 4], |&count, limits| {
        let mut universe = Universe::with_limits(start.clone(), limits);
        universe.advance(count)?;
        assert_eq!(universe.population()?, start.advanced(count)?.population());
        universe.into_pattern()
    })?;
    assert_eq!(answers.len(), 2);

    let folder = tempfile::tempdir()?;
    let later = Checkpoint::new(folder.path().join("work.mc"))?.advance(start.clone(), 5)?;
    let last = Series::new(Universe::new(start), 5, Spacing::Doubling)?.last().unwrap()?;
    assert_eq!((last.generation, last.population), (big(5), later.population()));
    Ok(())
}

#[test]
fn identifying() -> Result<()> {
    let (glider, r_pentomino): (Pattern, Pattern) = (GLIDER.parse()?, R_PENTOMINO.parse()?);
    assert_eq!(glider.apgcode()?, "xq4_153");
    let identity: Identity = "3o$o!".parse::<Pattern>()?.identify()?;
    assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(3u64)));
    assert_eq!(identity.kind.to_string(), "settles");
    let entry = &identity.census.unwrap()[0];
    assert_eq!((&*entry.apgcode, entry.name, entry.count), ("xs6_696", Some("beehive"), 1u64));
    let object = &glider.objects()?[0];
    assert_eq!((object.name, &object.bounds), (Some("glider"), &Rect::new(0, 0, 3, 3)));

    let options = IdentifyOptions::default().limits(Limits::default());
    let early = options.clone().max_generations(50).identify(&r_pentomino)?;
    assert_eq!((early.kind, early.outlook.unwrap().generations), (Kind::Unknown, 50));
    assert_eq!(options.period(big(8)).identify(&glider)?.cycle.unwrap().period, big(4));
    Ok(())
}

#[test]
fn searching() -> Result<()> {
    let options = SearchOptions::default().root("lifejump_a").soups(2).limits(Limits::default());
    let mut all = options.search()?;
    all.merge(&SearchResult::from_json(&options.clone().first(2).search()?.to_json())?)?;
    assert_eq!(all.census(), options.soups(4).search()?.census());
    let soup = "D8_1".parse::<Symmetry>()?.soup("lifejump_a0", Rule::life())?;
    assert_eq!(soup.population(), big(492));
    assert_ne!(Symmetry::default().soup("lifejump_a0", Rule::life())?, soup);
    Ok(())
}

#[cfg(feature = "render")]
#[test]
fn pictures() -> Result<()> {
    use lifejump::render::{
        Animation, Camera, Film, FilmOptions, Framing, Image, Painter, Style, Viewport,
    };
    let glider: Pattern = GLIDER.parse()?;
    let framing = Framing::default().size(20, 10);
    let viewport: Viewport = framing.of(&glider)?;
    assert_eq!(framing.around(&Rect::new(0, 0, 3, 3))?, viewport);
    let (painter, style) = (Painter::new(&glider), Style::default());
    let image: Image = painter.paint(&viewport, &style);
    assert_eq!((image.width(), image.height()), (20, 10));
    let (mut png, mut svg) = (Vec::new(), Vec::new());
    image.write_png(&mut png)?;
    image.write_svg(&mut svg)?;
    assert!(png.starts_with(b"\x89PNG") && svg.starts_with(b"<svg"));
    painter.write_png(&viewport, &style, &mut png)?;
    painter.write_svg(&viewport, &style, &mut svg)?;

    let mut animation = Animation::new(Vec::new(), &image, std::time::Duration::from_millis(50))?;
    animation.push(&image)?;
    assert!(animation.finish()?.starts_with(b"GIF89a"));
    let mut film: Film = FilmOptions::default().fps(8).plan(glider)?;
    assert!(film.loops() && film.frames() == 4);
    film.write_gif(Vec::new())?;

    let mut camera = Camera::default();
    camera.resize([80, 40]);
    camera.fit(&Rect::new(0, 0, 1000, 1000));
    camera.zoom(-1, [40, 20]);
    assert_eq!(camera.viewport()?.cells().width, big(80 * 16));
    Ok(())
}

#[cfg(feature = "chart")]
#[test]
fn charts() -> Result<()> {
    use lifejump::render::{Axes, Chart};
    let mut chart = Chart::new("R-pentomino", &big(0), &big(1103), Axes::Log);
    chart.add(&big(1), &big(6));
    chart.write_svg(Vec::new())
}
