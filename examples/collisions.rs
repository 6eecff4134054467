//! Collides two gliders at every offset, and tabulates what they leave.
//!
//! Run it with `cargo run --release --example collisions`.

use std::collections::BTreeMap;

use lifejump::{Identity, Pattern, Result, Transform};

/// How far to the east the second glider starts.
const DISTANCE: i32 = 20;

fn main() -> Result<()> {
    // Richard Guy's glider, heading south-east.
    let glider: Pattern = "bo$2bo$3o!".parse()?;

    let mut outcomes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (angle, turn, y) in
        [("head-on", Transform::Rotate180, DISTANCE), ("side-on", Transform::FlipX, 0)]
    {
        for phase in 0..4 {
            let other = glider.advanced(phase)?.transformed(turn)?;
            for lane in -12..=12 {
                let pair = glider.union(&other.shifted(DISTANCE, y + lane))?;
                let identity = pair.identify()?;
                // Gliders that miss each other are settled from the start.
                if identity.lifespan.is_some_and(|lifespan| lifespan > 0) {
                    let collision = format!("{angle}, phase {phase}, lane {lane}");
                    outcomes.entry(remains(&identity)).or_default().push(collision);
                }
            }
        }
    }

    let mut rows: Vec<_> = outcomes.into_iter().collect();
    rows.sort_by_key(|(_, collisions)| std::cmp::Reverse(collisions.len()));
    println!("count  {:28}  outcome", "for example");
    for (outcome, collisions) in rows {
        println!("{:5}  {:28}  {outcome}", collisions.len(), collisions[0]);
    }
    Ok(())
}

/// The objects that are left, such as "4 blinker, 1 glider".
fn remains(identity: &Identity) -> String {
    let objects: Vec<_> = (identity.census.iter().flatten())
        .map(|entry| format!("{} {}", entry.count, entry.name.unwrap_or(&entry.apgcode)))
        .collect();
    if objects.is_empty() { "nothing".into() } else { objects.join(", ") }
}
