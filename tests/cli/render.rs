//! `lifejump render` and, as far as it goes without a terminal, `lifejump view`.

use std::collections::BTreeSet;
use std::io::Cursor;

use crate::support::{GLIDER, R_PENTOMINO, Sandbox};

/// The pixels of a picture.
#[derive(Clone, Debug, PartialEq)]
struct Pixels {
    width: usize,
    colors: Vec<[u8; 3]>,
}

impl Pixels {
    /// Rows in which a bright pixel is `o`.
    fn text(&self) -> Vec<String> {
        let cell = |color: &[u8; 3]| if color[1] > 127 { 'o' } else { '.' };
        self.colors.chunks(self.width).map(|row| row.iter().map(cell).collect()).collect()
    }

    fn size(&self) -> (usize, usize) {
        (self.width, self.colors.len() / self.width)
    }
}

fn render(pattern: &str, flags: &str, name: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.piped(&format!("render - -o {name} {flags}"), pattern).ok();
    sandbox.bytes(name)
}

fn png(pattern: &str, flags: &str) -> Pixels {
    let mut decoder = png::Decoder::new(Cursor::new(render(pattern, flags, "out.png")));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    Pixels { width, colors: bytes.as_chunks().0.to_vec() }
}

/// The frames as they are seen, each drawn over the one before.
fn gif(pattern: &str, flags: &str) -> Vec<Pixels> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(Cursor::new(render(pattern, flags, "out.gif"))).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = Pixels { width, colors: vec![[0; 3]; width * usize::from(decoder.height())] };
    let frames = decoder.into_iter().map(|frame| {
        let frame = frame.unwrap();
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (i, rgba) in frame.buffer.chunks(4).enumerate() {
            let (x, y) = (left + i % across, top + i / across);
            screen.colors[y * width + x].copy_from_slice(&rgba[..3]);
        }
        screen.clone()
    });
    frames.collect()
}

#[test]
fn a_png_shows_the_cells_of_the_generation_and_window_asked_for() {
    let picture = png(GLIDER, "-g 4e30 --window 1e30-1,1e30,5,3 --scale 1");
    assert_eq!(picture.text(), ["..o..", "...o.", ".ooo."]);
    let light = png(GLIDER, "--window 0,0,3,1 --scale 2 --theme light");
    assert_eq!(light.text(), ["oo..oo", "oo..oo"]);
}

#[test]
fn a_pattern_of_any_size_is_fitted() {
    let (width, height) = png(R_PENTOMINO, "-g 10^100").size();
    assert!((900..=1280).contains(&width) && (900..=960).contains(&height));
    assert_eq!(png(R_PENTOMINO, "-g 10^100 --size 320x200").size(), (320, 200));
    assert_eq!(png(GLIDER, "--window 0,0,2^70,2^69 --scale 1/2^64").size(), (64, 32));
}

#[test]
fn an_empty_pattern_is_a_blank_picture() {
    assert!(png("o!", "-g 1").text().iter().all(|row| !row.contains('o')));
    assert!(gif("o!", "-g 1")[0].text().iter().all(|row| !row.contains('o')));
}

#[test]
fn an_oscillator_is_filmed_for_one_period() {
    let frames = gif("x = 3, y = 1\n3o!", "--window 0,-1,3,3 --scale 1");
    let texts: Vec<_> = frames.iter().map(Pixels::text).collect();
    assert_eq!(texts, [["...", "ooo", "..."], [".o.", ".o.", ".o."]]);
}

#[test]
fn the_camera_follows_a_ship_so_that_the_loop_has_no_seam() {
    let (period, more) = (gif(GLIDER, "--scale 8"), gif(GLIDER, "--scale 8 --frames 9"));
    assert_eq!(period.len(), 4);
    assert!(period.iter().cycle().take(9).eq(&more));
    assert_eq!(gif(GLIDER, "--step 6").len(), 2);
}

/// The frames of the loop that `pattern` gets, after checking that one more is the first again.
fn seamless(pattern: &str, flags: &str) -> Vec<Pixels> {
    let sandbox = Sandbox::new();
    let note = sandbox.piped(&format!("render - -o a.gif {flags}"), pattern).stderr;
    let start = note.split("the loop starts at generation ").nth(1).expect(&note);
    let start: usize = start.split(',').next().unwrap().parse().unwrap();
    let frames = gif(pattern, flags);
    let next = gif(pattern, &format!("{flags} -g {} --frames 1", start + frames.len()));
    assert!(next[0] == frames[0]);
    frames
}

#[test]
fn a_gun_is_filmed_for_one_period_once_its_stream_has_crossed_the_picture() {
    let gun = include_str!("../../patterns/gosper-glider-gun.rle");
    assert_eq!(seamless(gun, "--window -5,-5,90,70 --scale 1").len(), 30);
    for flags in ["--scale 1", "--scale 1 --size 300x200"] {
        let frames: Vec<_> = gif(gun, flags).iter().map(Pixels::text).collect();
        assert_eq!(frames.len(), 30);
        let leaves = |rows: &Vec<String>| {
            rows.last().unwrap().contains('o') || rows.iter().any(|row| row.ends_with('o'))
        };
        assert!(frames.iter().any(leaves), "{flags}");
    }
}

#[test]
fn the_camera_follows_a_puffer_for_one_period() {
    // Bill Gosper's puffer 2, whose debris has period 140.
    let puffer = "3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!";
    assert_eq!(gif(puffer, "--scale 1").len(), 140);
    assert_eq!(gif(puffer, "--scale 1 --no-follow").len(), 100);
    let predecessor = include_str!("../../patterns/ten-cell-growth.rle");
    assert_eq!(gif(predecessor, "--scale 1").len(), 100);
}

#[test]
fn a_gif_whose_frames_do_not_fit_in_memory_is_refused() {
    Sandbox::new().run("render 3o! -o a.gif --size 4000 --memory 8M").fails(3, "--memory");
}

#[test]
fn a_still_camera_holds_every_frame_whole() {
    let frames = gif(GLIDER, "--no-follow --frames 5 --step 200 --scale 1");
    let texts: BTreeSet<_> = frames.iter().map(|frame| frame.text().concat()).collect();
    assert_eq!(texts.len(), 5);
    assert!(texts.iter().all(|text| text.matches('o').count() == 5));
}

#[test]
fn a_pattern_that_does_not_repeat_gets_a_hundred_frames() {
    assert_eq!(gif(R_PENTOMINO, "--size 64x64").len(), 100);
}

#[test]
fn an_alternating_background_does_not_flash() {
    let frames = gif(GLIDER, "--rule B03/S23 --frames 4 --scale 1");
    assert!(frames.iter().all(|frame| frame.colors[0] == frames[0].colors[0]));
    let frames = gif(GLIDER, "--rule B03/S23 --frames 2 --step 1 --scale 1");
    assert_ne!(frames[0].colors[0], frames[1].colors[0]);
}

#[test]
fn an_svg_can_go_to_standard_output() {
    let outcome = Sandbox::new().piped("render - -o - --to svg", format!("#N a <b>\n{GLIDER}"));
    assert!(outcome.ok().starts_with("<svg ") && outcome.ok().contains("<title>a &lt;b&gt;<"));
}

#[test]
fn what_cannot_be_drawn_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    for (flags, status, words) in [
        ("-o a.png --size 100000x100000", 3, "smaller --size"),
        ("-o a.png --size 1e30x5", 3, "pixels a side"),
        ("-o a.png -g 1e9 --scale 1", 3, "leave out --scale"),
        ("-o a.gif --frames 1e9", 3, "frames"),
        ("-o a.gif --max-output 1K", 3, "--max-output"),
        ("-o a.png --size 0x5", 2, "1920x1080"),
        ("-o a.png --scale 0.3", 2, "1/N"),
        ("-o a.gif --step 0", 2, "at least 1"),
        ("-o a.png --frames 3", 2, ".gif"),
        ("-o a.jpg", 2, ".png, .svg or .gif"),
    ] {
        sandbox.piped(&format!("render - {flags}"), R_PENTOMINO).fails(status, words);
        assert_eq!(sandbox.names(), [""; 0]);
    }
}

#[test]
fn the_viewer_says_when_there_is_no_terminal() {
    Sandbox::new().piped("view -", GLIDER).fails(2, "needs a terminal");
}
