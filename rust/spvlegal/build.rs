//! Links the package that SPVLEGAL_PACKAGE names, or else one that is built from the enclosing repository.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A shared libspvlegal may look for these beside itself.
const DEPENDENCIES: [&str; 2] = ["SPIRV-Tools", "utf8proc"];

struct Libraries {
    folders: Vec<PathBuf>,
    names: Vec<String>,
}

fn main() {
    if let Err(error) = link() {
        println!("cargo::error={error}");
    }
}

fn link() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed=SPVLEGAL_PACKAGE");
    let package = match env::var_os("SPVLEGAL_PACKAGE").map(PathBuf::from) {
        Some(package) if package.is_absolute() => {
            println!("cargo::rerun-if-changed={}", package.join("lib").display());
            package
        }
        Some(package) => return Err(format!("SPVLEGAL_PACKAGE must be an absolute path, not {package:?}").into()),
        None => build_package()?,
    };

    let libraries = read_pkg_config(&package)?;
    for folder in &libraries.folders {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    for name in &libraries.names {
        println!("cargo::rustc-link-lib={name}");
    }
    show_to_loader(&libraries, &out.join("shared"))?;

    // A library cannot add to its dependents' linker flags, so they read this as DEP_SPVLEGAL_RPATH.
    let lasting = libraries.folders.iter().filter(|folder| !folder.starts_with(&out));
    println!("cargo::metadata=rpath={}", env::join_paths(lasting)?.to_string_lossy());
    Ok(())
}

/// The library is static, since `cargo install` deletes the folder that it is built in.
fn build_package() -> Result<PathBuf> {
    let repository = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    if !repository.join("api/spvlegal.h").exists() {
        return Err("this copy of the crate lacks spvlegal's C++ source; set SPVLEGAL_PACKAGE".into());
    }
    println!("cargo::rerun-if-env-changed=CMAKE_PREFIX_PATH");
    for source in ["CMakeLists.txt", "api", "bazel/version.bzl", "core", "driver", "packaging", "passes"] {
        println!("cargo::rerun-if-changed={}", repository.join(source).display());
    }
    Ok(cmake::Config::new(repository)
        .profile(if env::var("OPT_LEVEL")? == "0" { "None" } else { "Release" })
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("SPVLEGAL_BUILD_TOOLS", "OFF")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .build())
}

fn read_pkg_config(package: &Path) -> Result<Libraries> {
    let path = package.join("lib/pkgconfig/spvlegal.pc");
    let text = fs::read_to_string(&path)
        .map_err(|error| format!("{package:?} is not a package of spvlegal: cannot read {path:?}: {error}"))?;
    let flags = text.lines().find_map(|line| line.strip_prefix("Libs:")).and_then(shlex::split);

    let mut libraries = Libraries { folders: vec![package.join("lib")], names: Vec::new() };
    for flag in flags.ok_or_else(|| format!("{path:?} has no line `Libs:`"))? {
        match flag.split_at_checked(2) {
            Some(("-L", folder)) if folder.starts_with("${") => {} // The package's own.
            Some(("-L", folder)) => libraries.folders.push(folder.into()),
            Some(("-l", name)) => libraries.names.push(name.into()),
            _ => return Err(format!("{path:?} has the flag {flag:?}, which is neither -L nor -l").into()),
        }
    }
    Ok(libraries)
}

/// For `cargo run`, `cargo test` and build scripts, Cargo gives the loader only folders below its target folder.
fn show_to_loader(libraries: &Libraries, links: &Path) -> Result<()> {
    if links.exists() {
        fs::remove_dir_all(links)?;
    }
    fs::create_dir(links)?;
    let is_needed = |file: &str| {
        let mut names = libraries.names.iter().map(String::as_str).chain(DEPENDENCIES);
        let is_named = |name| file.strip_prefix(&format!("{DLL_PREFIX}{name}")).is_some_and(starts_another_part);
        file.contains(DLL_SUFFIX) && names.any(is_named)
    };
    for folder in &libraries.folders {
        for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {folder:?}: {error}"))? {
            let file = entry?.file_name();
            if is_needed(&file.to_string_lossy()) && !links.join(&file).is_symlink() {
                symlink(folder.join(&file), links.join(&file))?;
            }
        }
    }
    println!("cargo::rustc-link-search=native={}", links.display());
    Ok(())
}

fn starts_another_part(rest_of_name: &str) -> bool {
    rest_of_name.starts_with(['.', '-'])
}
