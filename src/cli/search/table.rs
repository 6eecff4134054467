//! A search's result as a table for people.

use std::fmt::Write;

use lifejump::SearchResult;

pub fn of(result: &SearchResult) -> String {
    let (soups, objects) = (result.soups(), result.objects());
    let mut text = format!("{} in {}", result.rule(), result.symmetry());
    result.ranges().iter().for_each(|range| _ = write!(text, "; {range}"));
    _ = write!(text, "\n{soups} soups left {objects} objects");
    if result.unsettled() > 0 {
        _ = write!(text, "; {} never settled", result.unsettled());
    }
    text += "\n";
    let census = result.census();
    if census.is_empty() {
        return text;
    }

    let mut rows = vec![["count", "frequency", "first seed", "object"].map(String::from)];
    rows.extend(census.into_iter().map(|entry| {
        let frequency = match objects as f64 / entry.count as f64 {
            one_in @ ..1000.0 => format!("{:.2}%", 100.0 / one_in),
            one_in => format!("1 in {one_in:.0}"),
        };
        let seed = result.samples(&entry.apgcode).into_iter().next().unwrap_or_default();
        let name = entry.name.map(|name| format!(" ({name})")).unwrap_or_default();
        [entry.count.to_string(), frequency, seed, entry.apgcode + &name]
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let [a, b, c] = [0, 1, 2].map(|column| width(column).unwrap_or_default());
    text += "\n";
    for [count, frequency, seed, object] in &rows {
        _ = writeln!(text, "{count:>a$}  {frequency:>b$}  {seed:<c$}  {object}");
    }
    text
}
