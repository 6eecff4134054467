//! Searches random 16x16 soups for long lifespans, and prints the best one as RLE.
//!
//! Run it with `cargo run --release --example soups -- 1000`, for the seeds from 0 to 999.

use std::error::Error;

use lifejump::{Format, Pattern};

fn main() -> Result<(), Box<dyn Error>> {
    let seeds: u64 = std::env::args().nth(1).map_or(Ok(100), |text| text.parse())?;
    let mut best: Option<(u64, Pattern)> = None;
    for seed in 0..seeds {
        let soup = Pattern::soup(16, 16, seed)?;
        let identity = soup.identify()?;
        let Some(lifespan) = identity.lifespan else {
            println!("seed {seed} was not seen to settle: {}", identity.kind);
            continue;
        };
        if best.as_ref().is_none_or(|(longest, _)| lifespan > *longest) {
            println!("seed {seed} settles after {lifespan} generations");
            best = Some((lifespan, soup));
        }
    }
    if let Some((_, soup)) = best {
        print!("\n{}", soup.to_text(Format::Rle)?);
    }
    Ok(())
}
