//! A workspace for the command to build, with the programs of ../stand_in in place of rust-gpu's toolchain.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn dump_of(program: &str) -> PathBuf {
    in_repository(&format!("testdata/corpus/rustgpu/{program}/shader.spv"))
}

pub fn libraries() -> [PathBuf; 2] {
    ["core", "compiler_builtins"].map(|name| in_repository(&format!("testdata/corpus/libraries/rust-{name}.spv")))
}

/// Its package `my-shader` uses the package `rust-core`, which holds the dumps of Rust's own libraries.
pub struct Project(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(dump: &Path) -> Self {
        let project = Self(TempDir::with_prefix("a folder, with spaces ").unwrap());
        project.write("Cargo.toml", "[workspace]\nmembers = ['my-shader', 'rust-core']\nresolver = '3'");
        project.write("back end.so", "");
        project.add_package(
            "rust-core",
            "",
            &libraries().map(|dump| format!("// dump: {}\n", dump.display())).concat(),
        );
        project.set_shader(dump, "", "");
        project
    }

    pub fn set_shader(&self, dump: &Path, more_manifest: &str, more_source: &str) {
        let manifest = format!("[dependencies]\nrust-core.path = '../rust-core'\n{more_manifest}");
        let source = format!("pub use rust_core;\n// dump: {}\n{more_source}", dump.display());
        self.add_package("my-shader", &manifest, &source);
    }

    pub fn add_package(&self, folder: &str, more_manifest: &str, source: &str) {
        let name = folder.rsplit('/').next().unwrap();
        let manifest = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n{more_manifest}");
        self.write(&format!("{folder}/Cargo.toml"), &manifest);
        self.write(&format!("{folder}/src/lib.rs"), source);
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    /// The toolchain, arguments, compiler flags and settings of the last build.
    pub fn last_build(&self) -> Vec<String> {
        fs::read_to_string(self.path("log")).unwrap().lines().map(String::from).collect()
    }

    pub fn environment(&self) -> [(&'static str, OsString); 7] {
        let mut path = vec![in_repository("rust/cargo-spvlegal/tests/stand_in")];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        [
            ("PATH", env::join_paths(path).unwrap()),
            ("HOME", self.path("home").into()),
            ("TMPDIR", self.0.path().into()),
            ("CARGO", env!("CARGO").into()),
            ("REAL_CARGO", env!("CARGO").into()),
            ("REAL_RUSTC", Path::new(env!("CARGO")).with_file_name("rustc").into()),
            ("STAND_IN_LOG", self.path("log").into()),
        ]
    }

    /// Runs `cargo spvlegal` in `folder`. It must find its shared libraries with no LD_LIBRARY_PATH.
    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-spvlegal"));
        command.arg("spvlegal").args(arguments).current_dir(self.path(folder)).env_clear().envs(self.environment());
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_in("my-shader", &[&["--backend", "../back end.so"], arguments].concat())
    }
}

impl Run {
    #[track_caller]
    pub fn expect(self, status: i32, in_stderr: &str) -> Self {
        assert!(self.status == status && self.stderr.contains(in_stderr), "status {}:\n{}", self.status, self.stderr);
        self
    }
}
