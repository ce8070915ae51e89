//! Lets the installed command find spvlegal's shared libraries.

use std::env;

fn main() {
    let folders = env::var("DEP_SPVLEGAL_RPATH").expect("the crate spvlegal sets it");
    if env::var_os("CARGO_CFG_UNIX").is_some() {
        for folder in folders.split_terminator(':') {
            for argument in ["-Xlinker", "-rpath", "-Xlinker", folder] {
                println!("cargo::rustc-link-arg={argument}");
            }
        }
    }
}
