//! Runs saxpy.cl on Vulkan twice: as build.rs legalized it, and as legalized at run time.

use std::error::Error;
use std::ffi::c_int;

use spvlegal::{Input, Options};

unsafe extern "C" {
    fn RunSaxpy(words: *const u32, word_count: usize) -> c_int;
}

fn run(words: &[u32]) -> Result<(), &'static str> {
    // SAFETY: it reads only that many words, and only during the call.
    let status = unsafe { RunSaxpy(words.as_ptr(), words.len()) };
    if status == 0 { Ok(()) } else { Err("the results are wrong") }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (built, _) = include_bytes!(concat!(env!("OUT_DIR"), "/saxpy.spv")).as_chunks();
    run(&built.iter().copied().map(u32::from_ne_bytes).collect::<Vec<_>>())?;

    let kernel = Input::new("saxpy.spv", include_bytes!("../../saxpy.spv"));
    let module = spvlegal::legalize(&[kernel], &Options::new().set("target-env", "vulkan1.2").enable("strip-debug"))?;
    Ok(run(module.words())?)
}
