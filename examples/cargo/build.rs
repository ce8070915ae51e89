//! Legalizes saxpy.spv at build time, and compiles the Vulkan host that runs it.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use spvlegal::{Input, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let kernel = fs::read("../saxpy.spv")?;
    let module = spvlegal::legalize(&[Input::new("saxpy.spv", &kernel)], &Options::new().set("optimize", "speed"))?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("saxpy.spv"), module.bytes())?;

    cc::Build::new().files(["../run_saxpy.c", "../vulkan_host.c"]).compile("run_saxpy");
    println!("cargo::rustc-link-lib=vulkan");
    for file in ["saxpy.spv", "run_saxpy.c", "run_saxpy.h", "vulkan_host.c", "vulkan_host.h"] {
        println!("cargo::rerun-if-changed=../{file}");
    }
    Ok(())
}
