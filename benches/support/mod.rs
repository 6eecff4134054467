//! Runs whole processes under GNU `time`.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

pub const LIFEJUMP: &str = env!("CARGO_BIN_EXE_lifejump");

/// The folder of Golly's patterns and rules.
pub fn golly_folder() -> String {
    std::env::var("GOLLY_FOLDER").unwrap_or_else(|_| "/usr/share/golly".into())
}

/// The word that the names of the wanted jobs hold.
pub fn wanted_word() -> String {
    std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default()
}

/// The seconds, peak mebibytes and standard output of a command. It may answer "no".
pub fn measure(command: &[&str]) -> Result<(f64, u64, String), Box<dyn Error>> {
    let start = Instant::now();
    let output = Command::new("time").args(["-f", "\n%M"]).args(command).output()?;
    let (seconds, errors) = (start.elapsed().as_secs_f64(), String::from_utf8(output.stderr)?);
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(format!("{command:?} failed: {errors}").into());
    }
    let kibibytes: u64 = errors.lines().last().unwrap_or_default().parse()?;
    Ok((seconds, kibibytes.div_ceil(1024), String::from_utf8(output.stdout)?))
}
