//! Output files. Each is whole and from this run, or absent.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Called before the build, so that neither a failure nor an interruption leaves an old module to be loaded.
pub fn remove_stale(path: &Path) -> Result<()> {
    let Ok(found) = fs::symlink_metadata(path) else { return Ok(()) };
    ensure!(found.is_file(), "cannot replace `{}`: it is not a plain file", path.display());
    fs::remove_file(path).with_context(|| format!("cannot replace `{}`", path.display()))
}

/// Writes all the files before it moves any into place.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    const STAGED: &str = "output";
    let cannot_write = |path: &Path| format!("cannot write `{}`", path.display());
    let stage = |path: &Path, contents: &[u8]| -> Result<_> {
        let path = std::path::absolute(path)?;
        let parent = path.parent().context("it has no folder")?;
        fs::create_dir_all(parent)?;
        // A file in a temporary folder gets the usual permissions, which a temporary file does not.
        let folder = tempfile::tempdir_in(parent)?;
        fs::write(folder.path().join(STAGED), contents)?;
        Ok(folder)
    };
    let folders = (files.iter().map(|(path, contents)| stage(path, contents).with_context(|| cannot_write(path))))
        .collect::<Result<Vec<_>>>()?;
    for ((path, _), folder) in files.iter().zip(&folders) {
        fs::rename(folder.path().join(STAGED), path).with_context(|| cannot_write(path))?;
    }
    Ok(())
}
