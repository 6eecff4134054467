//! A search's result as a table for people.

use std::io::{self, Write};

use lifejump::{CensusEntry, SearchResult, SoupRange};

pub fn write(result: &SearchResult, out: &mut dyn Write) -> io::Result<()> {
    let objects = result.objects();
    if result.is_of_list() {
        write!(out, "{} in a list", result.rule())?;
        for SoupRange { root, first, soups, .. } in result.ranges().iter().filter(|it| it.soups > 0)
        {
            write!(out, "; patterns {root}{first} to {root}{}", first + soups - 1)?;
        }
    } else {
        write!(out, "{} in {}", result.rule(), result.symmetry())?;
        for range in result.ranges() {
            write!(out, "; {range}")?;
        }
    }
    for range in result.mirrored() {
        write!(out, "\nmirrored left to right: {range}")?;
    }
    let (what, first) =
        if result.is_of_list() { ("patterns", "first in") } else { ("soups", "first seed") };
    write!(out, "\n{} {what} left {objects} objects", result.soups())?;
    if result.unsettled() > 0 {
        write!(out, "; {} never settled", result.unsettled())?;
    }
    writeln!(out)?;
    if objects == 0 {
        return Ok(());
    }

    // The rows are made twice, since all of them together could take more memory than the result.
    let rows = || {
        let heading = ["count", "frequency", first, "object"].map(String::from);
        std::iter::once(heading).chain(result.iter().map(|entry| row(entry, result, objects)))
    };
    let mut widths = [0; 3];
    for row in rows() {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let [count_width, frequency_width, seed_width] = widths;
    writeln!(out)?;
    for [count, frequency, seed, object] in rows() {
        write!(out, "{count:>count_width$}  {frequency:>frequency_width$}  ")?;
        writeln!(out, "{seed:<seed_width$}  {object}")?;
    }
    Ok(())
}

fn row(entry: CensusEntry, result: &SearchResult, objects: u64) -> [String; 4] {
    let frequency = match objects as f64 / entry.count as f64 {
        one_in @ ..1000.0 => format!("{:.2}%", 100.0 / one_in),
        one_in => format!("1 in {one_in:.0}"),
    };
    let seed = result.samples(&entry.apgcode).into_iter().next().unwrap_or_default();
    let name = entry.name.map(|name| format!(" ({name})")).unwrap_or_default();
    [entry.count.to_string(), frequency, seed, entry.apgcode + &name]
}
