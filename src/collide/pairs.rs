//! Every collision of two bodies.

use hashbrown::HashSet;

use super::scene::Scene;
use super::track::Body;
use crate::analysis::cells;
use crate::error::Result;

/// What a pair takes in its list and in the set of those seen, while both double.
const PAIR_BYTES: u64 = 3 * (size_of::<[Body; 2]>() + 16) as u64;

/// Each distinct way in which a body of one of the first `ship_tracks` tracks hits one of the track
/// `target`, which comes first in its pair. All have their impact at time 0.
pub fn all(scene: &Scene, target: usize, ship_tracks: usize) -> Result<Vec<[Body; 2]>> {
    let tracks = &scene.tracks;
    let reach = cells::reach(&scene.rule);
    let step = scene.background_period();
    let mut seen = HashSet::new();
    let mut pairs = Vec::new();
    let mut try_all_places = |first: Body, second: Body| -> Result<()> {
        let near = first.at(0, tracks).area.grown(reach as usize);
        let own = second.at(0, tracks).area;
        let shifts =
            |axis: usize| near.start[axis] - own.last()[axis]..=near.last()[axis] - own.start[axis];
        for shift in shifts(1).flat_map(|y| shifts(0).map(move |x| [x, y])) {
            let pair = [first, Body { shift, ..second }];
            // These two steps rule out nearly all places.
            if !scene.interact(&pair, 0)? || scene.interact(&pair, -1)? {
                continue;
            }
            let is_impact = scene.timing(&pair)?.is_some_and(|timing| timing.impact == 0);
            if is_impact && seen.insert(scene.fingerprint(&pair, 0)) {
                pairs.push(pair);
                scene.context.afford(pairs.len() as u64 * PAIR_BYTES)?;
            }
        }
        Ok(())
    };
    for ship in 0..ship_tracks {
        if tracks[ship].motion.velocity() == tracks[target].motion.velocity() {
            continue;
        }
        for lead in 0..tracks[target].period() {
            // Both must have the same background.
            for ship_lead in (lead % step..tracks[ship].period()).step_by(step as usize) {
                let first = Body { track: target, lead, shift: [0, 0] };
                try_all_places(first, Body { track: ship, lead: ship_lead, shift: [0, 0] })?;
            }
        }
    }
    Ok(pairs)
}
