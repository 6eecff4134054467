//! The library's main jobs, which give the same answers with an operating system or without.
//!
//! `.ci/platforms` runs this on `wasm32-unknown-unknown` under Node. The standard harness could
//! print nothing there, so it is a plain program.

use std::time::Duration;

use lifejump::render::{Framing, Painter, Scale, Style};
use lifejump::{
    Batch, BigUint, Context, ErrorKind, Format, IdentifyOptions, Kind, Limits, Pattern, Rule,
    RuleSearch, SearchOptions, StopReason, Universe,
};

#[cfg(target_os = "unknown")]
#[allow(unsafe_code)]
mod host {
    use std::time::Duration;

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
        /// It only reads the module's memory, within that memory's bounds.
        safe fn print(start: *const u8, length: usize);
    }

    pub fn say(line: &str) {
        print(line.as_ptr(), line.len());
    }

    pub fn start() {
        std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
        lifejump::set_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    }
}

#[cfg(not(target_os = "unknown"))]
mod host {
    pub fn say(line: &str) {
        println!("{line}");
    }

    pub fn start() {}
}

const GLIDER: &str = "bo$2bo$3o!";
const GUN: &str = include_str!("../patterns/gosper-glider-gun.rle");

fn main() {
    host::start();
    let checks: [(&str, fn()); 7] = [
        ("advances", advances),
        ("identifies", identifies),
        ("keeps to a time limit", keeps_to_a_time_limit),
        ("searches", searches),
        ("runs a batch", runs_a_batch),
        ("renders", renders),
        ("reports missing files", reports_missing_files),
    ];
    for (name, check) in checks {
        check();
        host::say(&format!("it {name} ... ok"));
    }
}

fn pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn advances() {
    // Neither the count, the population nor the memory fits in 32 bits.
    let limits = Limits::default().threads(4).memory(8 << 30);
    let mut universe = Universe::with_limits(pattern(GUN), limits);
    universe.advance(300_000_000_000_000_000_000u128).unwrap();
    assert_eq!(universe.population().unwrap(), BigUint::from(50_000_000_000_000_000_036u128));
    let later = universe.pattern().unwrap();
    let read = pattern(&later.to_text(Format::Macrocell).unwrap());
    assert_eq!(read.digest(), later.digest());

    // HighLife's replicator has made two of itself.
    let replicator = pattern("x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!");
    assert_eq!(replicator.advanced(12).unwrap().population(), 24u32.into());
}

fn identifies() {
    let identity = pattern(GLIDER).identify().unwrap();
    assert_eq!(identity.kind, Kind::Spaceship);
    let identity = pattern("b2o$2o$bo!").identify().unwrap();
    assert_eq!(identity.lifespan, Some(1103));
    assert_eq!(identity.final_population, Some(116u32.into()));
}

/// It would go on far longer if the clock stood still.
fn keeps_to_a_time_limit() {
    let context = Context::default().time_limit(Duration::from_millis(1));
    let options = IdentifyOptions::default().context(context);
    let identity = options.identify(&Pattern::soup(200, 200, 1).unwrap()).unwrap();
    assert_eq!(identity.outlook.unwrap().reason, StopReason::Time);
}

fn searches() {
    let options = SearchOptions::default().root("lifejump_a").limits(Limits::default().threads(4));
    let result = options.soups(4).search().unwrap();
    let commonest = &result.census()[0];
    assert_eq!(result.soups(), 4);
    assert_eq!((result.objects(), commonest.apgcode.as_str(), commonest.count), (46, "xp2_7", 19));
}

fn runs_a_batch() {
    let populations =
        Batch::new(Limits::default().threads(2)).run(&[0, 30, 60], |&count, limits| {
            let mut universe = Universe::with_limits(pattern(GUN), limits);
            universe.advance(count)?;
            universe.population()
        });
    let populations = Vec::from_iter(populations.unwrap().into_iter().map(Result::unwrap));
    assert_eq!(populations, [36u32, 41, 46].map(BigUint::from));
}

fn renders() {
    let glider = pattern(GLIDER);
    let framing = Framing::default().scale(Scale::pixels_per_cell(1)).margin(false);
    let image = Painter::new(&glider).paint(&framing.of(&glider).unwrap(), &Style::default());
    let row =
        |y| String::from_iter((0..3).map(|x| if image.shows_cells(x, y) { 'o' } else { '.' }));
    assert_eq!([row(0), row(1), row(2)], [".o.", "..o", "ooo"]);

    let mut file = Vec::new();
    image.write_png(&mut file).unwrap();
    let decoded = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    assert_eq!(decoded.info().size(), (3, 3));
}

fn reports_missing_files() {
    let path = "no-such-folder/glider.rle";
    assert_eq!(Pattern::load(path).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(pattern(GLIDER).save(path).unwrap_err().kind(), ErrorKind::Io);
    let search = RuleSearch::default().folder("no-such-folder").installed();
    let error = Rule::parse_with("NoSuchRule", &search).unwrap_err();
    assert!(error.to_string().contains("there is no NoSuchRule.rule"), "{error}");
}
