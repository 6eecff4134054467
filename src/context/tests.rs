use std::io;
use std::sync::atomic::AtomicU64;

use super::*;
use crate::testing::{cancelled, saying};
use crate::{
    Combine, Edit, EditOptions, FindOptions, Format, IdentifyOptions, Part, Pattern, Point,
    ReadOptions, Rule, SearchOptions, Series, SoupOptions, Spacing, Universe, WriteOptions,
};

/// Checks that `call` asks its observer again and again, and fails whenever it is told to stop.
#[track_caller]
fn assert_stops<T>(call: impl Fn(Context) -> Result<T>) {
    let run = |context: Context| call(context.with_limits(Limits::default().threads(1)));
    let polls = Arc::new(AtomicU64::new(0));
    let counter = Arc::clone(&polls);
    let counting = Context::default().observer_every(Duration::ZERO, move |_| {
        counter.fetch_add(1, Relaxed);
        Control::Continue
    });
    run(counting).unwrap();
    let polls = polls.load(Relaxed);
    assert!(polls >= 4, "it polls {polls} times");
    assert!(matches!(run(cancelled()), Err(Error::Cancelled)));
    for passing in [0, polls / 4, polls / 2, polls * 3 / 4] {
        let outcome = run(saying(Control::Stop, passing));
        assert!(matches!(outcome, Err(Error::Cancelled)), "after {passing} of {polls} polls");
    }
}

fn soup(side: u32) -> Pattern {
    Pattern::soup(side, side, 1).unwrap()
}

fn parsed(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn edits(context: Context) -> EditOptions {
    EditOptions::default().context(context)
}

#[test]
fn a_cancel_stays_set_for_all_who_share_the_handle() {
    let handle = CancelHandle::default();
    let contexts = [(); 2].map(|()| Context::default().cancel_handle(handle.clone()));
    assert!(contexts[0].tick().is_ok());
    handle.cancel();
    for context in contexts.iter().cycle().take(4) {
        assert!(context.tick().is_err() && context.poll().is_err());
    }
}

#[test]
fn workers_stop_with_their_caller_but_never_call_its_observer_or_stop_it() {
    let caller = saying(Control::Stop, 0).cancel_handle(CancelHandle::default());
    let (workers, _) = caller.for_workers();
    let poll_elsewhere = || thread::scope(|scope| scope.spawn(|| workers.poll()).join().unwrap());
    assert!(poll_elsewhere().is_ok());
    assert!(caller.poll().is_err() && poll_elsewhere().is_err());

    let caller = Context::default().cancel_handle(CancelHandle::default());
    let (workers, stop) = caller.for_workers();
    stop.cancel();
    assert!(workers.poll().is_err() && caller.poll().is_ok());
}

#[test]
fn a_time_limit_never_passes_for_an_answer() {
    let late = || Context::default().time_limit(Duration::ZERO).time_limit(Duration::MAX);
    let glider = parsed("bo$2bo$3o!");
    let advanced = Universe::with_context(glider.clone(), late()).advance(4);
    let found = FindOptions::default().context(late()).find(&glider, &glider).map(drop);
    let code = WriteOptions::new(Format::Apgcode).context(late()).export(&glider, io::sink());
    for outcome in [advanced, found, code] {
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
    assert_eq!(SearchOptions::default().context(late()).search().unwrap().soups(), 0);
}

#[test]
fn an_advance_for_no_time_gets_somewhere() {
    let mut universe = Universe::new(soup(64).with_rule("B2/S".parse().unwrap()).unwrap());
    universe.advance_for(1u64 << 40, Duration::ZERO).unwrap();
    assert!((1u8.into()..(1u64 << 40).into()).contains(universe.generation()));
}

#[test]
fn a_long_sort_is_right_and_stops() {
    const COUNT: u32 = 70_000;
    assert_stops(|context| {
        let mut items = Vec::from_iter((0..COUNT).map(|item| item * 7919 % COUNT));
        context.sort(&mut items, &Ord::cmp)?;
        assert!(items.into_iter().eq(0..COUNT));
        Ok(())
    });
}

#[test]
fn runs_and_analyses_stop() {
    let identify = |context| IdentifyOptions::default().context(context);
    assert_stops(|context| {
        let universe = Universe::with_context(soup(16), context);
        Series::new(universe, 64, Spacing::Doubling)?.collect::<Result<Vec<_>>>()
    });
    assert_stops(|context| identify(context).identify(&parsed("b2o$2o$bo!")));
    // A limit on work leaves it to the rounds.
    assert_stops(|context| identify(context).max_work(1 << 20).identify(&parsed("3o$bo!")));
    assert_stops(|context| identify(context).objects(&parsed("2o5b3o$2o5$bo$2bo$3o!")));
    assert_stops(|context| SearchOptions::default().root("a").soups(30).context(context).search());
}

#[test]
fn loading_a_grid_or_larger_than_life_stops() {
    for rule in ["B3/S23:T290,290", "R5,C0,M1,S34..58,B34..45,NM"] {
        let start = soup(300).with_rule(rule.parse().unwrap()).unwrap();
        assert_stops(|context| Universe::with_context(start.clone(), context).advance(1));
    }
}

#[test]
fn making_and_editing_stop() {
    let large = soup(300);
    assert_stops(|context| SoupOptions::default().context(context).generate(600, 600));
    assert_stops(|context| edits(context).combine(&large, &large.shifted(3, 3), Combine::Xor));
    assert_stops(|context| edits(context).pattern_of_array(Rule::life(), 600, &[1; 360_000]));
    assert_stops(|context| {
        let cells = (0..500).map(|at| (Point::new(16 * at, 16 * at), 1));
        edits(context).pattern_of_cells(Rule::life(), cells)
    });
    assert_stops(|context| {
        let later = Part::new(large.clone()).edit(Edit::Advance(2u8.into()));
        edits(context).compose([later, Part::new(large.shifted(5, 5))])
    });
    assert_stops(|context| edits(context).digest(&large));
    assert_stops(|context| edits(context).with_rule(large.clone(), "/2/200".parse()?));
    let realigned = Pattern::from_cells(Rule::life(), large.shifted(3, 3).cells()).unwrap();
    assert_stops(|context| {
        assert!(edits(context).are_equal(&large, &realigned.shifted(-3, -3))?);
        Ok(())
    });
    assert_stops(|context| edits(context).metafy(&soup(20), &parsed("o!"), &parsed("3o!"), 20));
}

#[test]
fn finding_stops_on_the_plane_and_across_seams() {
    let blinker = parsed("3o!");
    for rule in ["B3/S23", "B3/S23:T64,64", "B3/S23:K64*,64"] {
        let options = SoupOptions::default().density(0.1).rule(rule.parse().unwrap());
        let pattern = options.generate(64, 64).unwrap();
        assert_stops(|context| {
            let matches = FindOptions::default().context(context).find(&blinker, &pattern)?;
            matches.list()?;
            matches.replaced(&parsed("2o$2o!"))
        });
    }
}

#[test]
fn reading_and_writing_stop() {
    let large = soup(700);
    for format in [Format::Rle, Format::Macrocell, Format::Text] {
        let text = large.to_text(format).unwrap();
        assert_stops(|context| ReadOptions::default().context(context).read(text.as_bytes()));
        assert_stops(|context| {
            WriteOptions::new(format).context(context).write(&large, io::sink())
        });
    }
    let code = |context| WriteOptions::new(Format::Apgcode).context(context);
    assert_stops(|context| code(context).export(&parsed("bo$2bo$3o!"), io::sink()));
}

#[test]
fn the_run_for_a_saved_apgcode_keeps_within_the_memory_limit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("code");
    let save = |bytes| WriteOptions::new(Format::Apgcode).memory(bytes).save(&parsed("3o!"), &path);
    assert!(matches!(save(1), Err(Error::Memory { .. })) && !path.exists());
    save(64 << 20).unwrap();
}

#[cfg(feature = "render")]
#[test]
fn pictures_stop() {
    use crate::render::{FilmOptions, Framing, Painter, Style};
    let (pattern, style) = (soup(16), Style::default());
    let viewport =
        Framing::default().size(40, 1500).scale(crate::render::Scale::pixels_per_cell(1));
    let viewport = viewport.of(&pattern).unwrap();
    let painter = |context| Painter::with_context(&pattern, context);
    assert_stops(|context| painter(context)?.write_png(&viewport, &style, io::sink()));
    assert_stops(|context| painter(context)?.write_svg(&viewport, &style, io::sink()));
    let film = FilmOptions::default().framing(Framing::default().size(40, 40));
    assert_stops(|context| {
        film.clone().context(context).plan(parsed("3o!"))?.write_gif(io::sink())
    });
}

#[test]
fn a_batch_stops_its_jobs_and_runs_one_alone_on_the_calling_thread() {
    let endless = |_: &u8, context: Context| -> Result<()> {
        loop {
            context.poll()?;
            thread::yield_now();
        }
    };
    for threads in [1, 3] {
        let limits = Limits::default().threads(threads).memory(1 << 30);
        let batch = Batch::new(saying(Control::Stop, 5).with_limits(limits));
        let outcome = batch.for_each(&[0; 9], endless, |_, _| panic!("no job has an answer"));
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
    let alone = Batch::new(Limits::default().threads(1));
    let threads = alone.run(&[0, 1], |_, _| Result::<_>::Ok(thread::current().id())).unwrap();
    assert!(threads.into_iter().all(|id| id.unwrap() == thread::current().id()));
}
