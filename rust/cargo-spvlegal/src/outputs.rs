//! Output files. An existing one survives any failure.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const STAGED: &str = "output";

/// As the tool names the array of a C header: `blur-x.h` gives `blur_x_spv`.
pub fn symbol_for(output: &Path) -> String {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = if name.starts_with(char::is_alphabetic) { "" } else { "module_" };
    format!("{prefix}{}_spv", name.strip_suffix("_spv").unwrap_or(&name))
}

/// Writes all the files, whose paths are absolute, before it moves any into place.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write `{}`", path.display());
    let mut staged: Vec<(PathBuf, TempDir)> = Vec::new();
    for (path, contents) in files {
        let (target, folder) = stage(path, contents).with_context(|| cannot_write(path))?;
        ensure!(staged.iter().all(|(other, _)| *other != target), "the module and its reflection need a file each");
        staged.push((target, folder));
    }
    for (target, folder) in &staged {
        fs::rename(folder.path().join(STAGED), target).with_context(|| cannot_write(target))?;
    }
    Ok(())
}

/// Also returns the path with its links followed.
fn stage(path: &Path, contents: &[u8]) -> Result<(PathBuf, TempDir)> {
    let (parent, name) = path.parent().zip(path.file_name()).context("it is not a plain file")?;
    fs::create_dir_all(parent)?;
    let target = if path.exists() {
        ensure!(path.is_file(), "it is not a plain file");
        path.canonicalize()?
    } else {
        parent.canonicalize()?.join(name)
    };
    // A file in a temporary folder gets the usual permissions, which a temporary file does not.
    let folder = tempfile::tempdir_in(target.parent().unwrap_or(parent))?;
    fs::write(folder.path().join(STAGED), contents)?;
    Ok((target, folder))
}
