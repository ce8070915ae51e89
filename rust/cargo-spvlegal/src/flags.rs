//! Turns the flags after `--`, which are spelled as for the spvlegal tool, into the library's options.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_gpu_install::spirv_builder::SpirvTarget;
use spvlegal::{ErrorKind, Input, Options};

pub struct Flags {
    pub options: Options,
    pub reflection_file: Option<PathBuf>,
    pub symbol: Option<String>,
    pub extension: &'static str,
}

impl Flags {
    pub fn parse(words: &[String], target: &SpirvTarget) -> Result<Self> {
        let mut options = Options::new().enable("read-sources");
        // A target may go on, as `vulkan1.1spv1.4` does.
        if let Some(vulkan) = target.env().get(.."vulkan1.N".len()).filter(|name| name.starts_with("vulkan")) {
            options = options.set("target-env", vulkan);
        }
        let (mut reflection_file, mut symbol, mut extension) = (None, None, "spv");
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (name, value) = match word {
                "-O" => ("optimize", "speed"),
                "-Os" => ("optimize", "size"),
                // Its value is the only one that starts with a dash.
                "--spirv-opt" => ("spirv-opt", words.next().unwrap_or_default()),
                _ => {
                    let flag = word.strip_prefix("--").with_context(|| format!("unexpected `{word}` after `--`"))?;
                    let next_word = || (flag, words.next_if(|next| !next.starts_with('-')).unwrap_or_default());
                    flag.split_once('=').unwrap_or_else(next_word)
                }
            };
            match (name, value) {
                ("emit", "spv") => extension = "spv",
                ("emit", "spvasm") => extension = "spvasm",
                ("emit", "c-header") => extension = "h",
                ("symbol", name) => symbol = Some(name.into()),
                ("reflect", file) => {
                    ensure!(!file.is_empty(), "`--reflect` takes a file");
                    let is_module = Path::new(file).extension().is_some_and(|it| it == "spv" || it == "spvasm");
                    ensure!(!is_module, "`--reflect` takes the JSON file to write, and would overwrite `{file}`");
                    reflection_file = Some(file.into());
                    options = options.enable(name);
                    continue;
                }
                _ => {}
            }
            options = options.set(name, value);
        }
        check(&options)?;
        Ok(Self { options, reflection_file, symbol, extension })
    }
}

/// The library reads its options before its inputs, so a wrong one is found without waiting for a build.
fn check(options: &Options) -> Result<()> {
    if let Err(error) = spvlegal::legalize(&[Input::new("", &[])], options)
        && error.kind() == ErrorKind::BadUsage
        && let Some(diagnostic) = error.report().diagnostics().next()
    {
        bail!("{}", diagnostic.message);
    }
    Ok(())
}
