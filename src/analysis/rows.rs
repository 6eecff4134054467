//! An identity as rows of a label and a text, for people to read.

use super::identity::{CensusEntry, Emission, Identity, Kind, Outlook};
use crate::record::rounded;

impl Identity {
    /// A row with an empty label goes on with the list of the row before.
    #[doc(hidden)]
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        rows(self)
    }
}

/// The rows of a pattern that is periodic from the start. A still life has few worth printing.
fn figure_rows(identity: &Identity) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    if identity.kind != Kind::StillLife {
        rows.extend(identity.modulus.as_ref().map(|modulus| ("mod", modulus.to_string())));
        if let Some(figures) = &identity.statistics {
            rows.push((
                "cells",
                format!("{} to {}", figures.min_population, figures.max_population),
            ));
            rows.push(("heat", rounded(figures.heat).to_string()));
            rows.extend(figures.rotor.as_ref().map(|cells| ("rotor", cells.to_string())));
            rows.extend(figures.stator.as_ref().map(|cells| ("stator", cells.to_string())));
            rows.extend(
                figures.volatility().map(|share| ("volatility", rounded(share).to_string())),
            );
        }
    }
    rows.extend(
        identity.rule_range.as_ref().map(|(min, max)| ("rules", format!("{min} to {max}"))),
    );
    rows
}

fn emission(Emission { apgcode, name, period, ship, .. }: &Emission) -> String {
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    let code = apgcode.as_deref().unwrap_or("a ship");
    format!("{code}{name} every {period}, moving ({}, {}) in {}", ship.dx, ship.dy, ship.period)
}

fn rows(identity: &Identity) -> Vec<(&'static str, String)> {
    let mut rows = vec![("kind", identity.kind.to_string())];
    if let Some(cycle) = &identity.cycle {
        rows.push(("period", cycle.period.to_string()));
        if let Some(speed) = cycle.speed() {
            rows.extend([("movement", format!("({}, {})", cycle.dx, cycle.dy)), ("speed", speed)]);
        }
    }
    let census = identity.census.as_deref().unwrap_or_default();
    let only = census.first().filter(|only| Some(&only.apgcode) == identity.apgcode.as_ref());
    rows.extend(identity.apgcode.as_ref().map(|code| match only.and_then(|only| only.name) {
        Some(name) => ("apgcode", format!("{code} ({name})")),
        None => ("apgcode", code.clone()),
    }));
    rows.extend(figure_rows(identity));
    for (index, stream) in identity.emits.iter().flatten().enumerate() {
        rows.push((if index == 0 { "emits" } else { "" }, emission(stream)));
    }
    if let (Some(lifespan @ 1..), Some(population)) =
        (identity.lifespan, &identity.final_population)
    {
        rows.extend([("lifespan", lifespan.to_string()), ("final cells", population.to_string())]);
    }
    if only.is_none() {
        let digits = census.first().map_or(0, |commonest| commonest.count.to_string().len());
        for (index, CensusEntry { apgcode, name, count, .. }) in census.iter().enumerate() {
            let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
            let key = if index == 0 { "census" } else { "" };
            rows.push((key, format!("{count:>digits$} {apgcode}{name}")));
        }
    }
    if let Some(outlook) = &identity.outlook {
        let Outlook { generations, population, .. } = outlook;
        rows.push(("looked", format!("{generations} generations ahead, to {population} cells")));
        rows.extend(outlook.growth.map(|power| ("growth", growth(power))));
    }
    rows
}

fn growth(power: f64) -> String {
    let manner = match power {
        0.0 => return "about steady".into(),
        0.9..1.1 => "about linear",
        1.85..2.15 => "about quadratic",
        _ => "growing",
    };
    format!("{manner}, lately as t^{power:.2}")
}
