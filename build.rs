//! Lists the files of `web/page/`, which `lifejump edit` serves from the binary.

use std::path::Path;
use std::{env, fs, io};

const PAGE: &str = "web/page";

fn main() -> io::Result<()> {
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        println!("cargo::rerun-if-changed=build.rs");
        return Ok(());
    }
    println!("cargo::rerun-if-changed={PAGE}");
    let mut files = Vec::new();
    for entry in fs::read_dir(PAGE)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_file() && !name.starts_with('.') {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{PAGE}/\", {name:?})");
            files.push(format!("({name:?}, include_bytes!({path})),\n"));
        }
    }
    files.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("page.rs"), format!("&[\n{}]\n", files.concat()))
}
