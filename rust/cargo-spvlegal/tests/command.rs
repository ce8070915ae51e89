//! `cargo spvlegal` with the real Cargo, and a stand-in for rust-gpu that gives real dumps.

mod support;

use std::path::Path;
use std::{fs, thread};

use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use spvlegal::{Input, Options};
use support::{Project, Run, dump_of, in_repository, libraries};

const OUTPUT: &str = "target/spvlegal/my_shader.spv";

/// What the library makes of a program's whole dump.
fn legalized(program: &str, options: Options) -> Vec<u8> {
    let [core, builtins] = libraries();
    let files = [dump_of(program), core, builtins].map(|path| fs::read(path).unwrap());
    spvlegal::legalize(&files.each_ref().map(|bytes| Input::new("", bytes)), &options).unwrap().bytes().to_vec()
}

#[track_caller]
fn expect_file(project: &Project, file: &str, program: &str) {
    assert!(fs::read(project.path(file)).unwrap() == legalized(program, Options::new()), "{file} is not {program}");
}

/// Cargo's own types must be able to read every line.
fn messages(run: &Run) -> Vec<Message> {
    run.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn diagnostics(run: &Run) -> Vec<Diagnostic> {
    let diagnostic = |message| if let Message::CompilerMessage(found) = message { Some(found.message) } else { None };
    messages(run).into_iter().filter_map(diagnostic).collect()
}

#[track_caller]
fn expect_one_finish(run: &Run, success: bool) {
    let messages = messages(run);
    let first = messages.iter().position(|message| matches!(message, Message::BuildFinished(_))).unwrap();
    assert!(matches!(&messages[first..], [Message::BuildFinished(end)] if end.success == success), "{}", run.stdout);
}

/// A project whose dump is examples/zombie.spvasm, after an edit.
fn with_zombie(edit: impl Fn(String) -> String) -> Project {
    let project = Project::new(Path::new("zombie.spvasm"));
    project.write("zombie.spvasm", &edit(fs::read_to_string(in_repository("examples/zombie.spvasm")).unwrap()));
    project
}

#[test]
fn the_output_follows_the_source() {
    let project = Project::new(&dump_of("chunks_windows"));
    assert_eq!(project.run(&[]).expect(0, "Legalizing my-shader v1.0.0").stdout, "");
    expect_file(&project, OUTPUT, "chunks_windows");

    fs::write(project.path(OUTPUT), "damaged").unwrap();
    assert!(!project.run(&[]).expect(0, "Wrote").stderr.contains("Compiling"));
    expect_file(&project, OUTPUT, "chunks_windows");

    project.set_shader(&dump_of("closures"), "", "");
    assert_eq!(project.run(&["--quiet"]).expect(0, "").stderr, "");
    expect_file(&project, OUTPUT, "closures");
}

#[test]
fn the_output_follows_the_features() {
    let project = Project::new(&dump_of("closures"));
    let source = [("first", "closures"), ("second", "subslice")]
        .map(|(feature, program)| format!("// dump if {feature}: {}\n", dump_of(program).display()));
    project.set_shader(&dump_of("closures"), "[features]\ndefault = ['first']\nfirst = []\nsecond = []", "");
    project.write("my-shader/src/lib.rs", &format!("pub use rust_core;\n{}", source.concat()));
    for (arguments, program) in
        [(&[][..], "closures"), (&["--no-default-features", "-F", "second"], "subslice"), (&[], "closures")]
    {
        project.run(arguments).expect(0, "");
        expect_file(&project, OUTPUT, program);
    }
    project.run(&["--all-features"]).expect(1, "`main`");

    thread::scope(|scope| {
        scope.spawn(|| project.run(&["-o", "../first.spv"]).expect(0, ""));
        project.run(&["-o", "../second.spv", "--no-default-features", "-F", "second"]).expect(0, "");
    });
    expect_file(&project, "first.spv", "closures");
    expect_file(&project, "second.spv", "subslice");
}

#[test]
fn a_compile_error_fails_and_spares_the_old_output() {
    let project = Project::new(&dump_of("closures"));
    let arguments = ["--", "--reflect", "../old.json"];
    project.run(&arguments).expect(0, "old.json");
    project.set_shader(&dump_of("closures"), "", "pub const WRONG: u32 = true;");
    let run = project.run(&arguments).expect(101, "error[E0308]: mismatched types");
    assert!(!run.stderr.contains("Legalizing") && project.path("old.json").exists());
    expect_file(&project, OUTPUT, "closures");

    let run = project.run(&["--message-format=json"]).expect(101, "could not compile");
    assert_eq!(diagnostics(&run)[0].message, "mismatched types");
    expect_one_finish(&run, false);

    project.write("my-shader/Cargo.toml", "[package");
    project.write("old.spv", "");
    project.run(&["-o", "../old.spv"]).expect(101, "Cargo.toml");
    assert!(project.path("old.spv").exists());
}

#[test]
fn a_refusal_reads_as_a_compile_error() {
    let project = Project::new(&dump_of("error_checked_mul"));
    project.write(OUTPUT, "old");
    let run = project.run(&[]).expect(1, "error[zombie]: checked mul is not supported yet\n --> program.rs:2:5\n");
    assert!(run.stderr.ends_with("\n\nerror: could not legalize `my-shader` (lib) due to 1 previous error\n"));
    assert!(!run.stderr.contains('\x1b'));
    assert_eq!(fs::read(project.path(OUTPUT)).unwrap(), b"old");

    project.run(&["--color", "always"]).expect(1, "merror[zombie]\x1b[0m");
    project.run(&["--message-format", "short"]).expect(1, "\nprogram.rs:2:5: error[zombie]: checked mul is not");
    let run = project.run(&["--message-format", "json-render-diagnostics"]).expect(1, "w.checked_mul(h)");
    assert_eq!(diagnostics(&run), []);
}

#[test]
fn json_has_rustcs_diagnostics() {
    let project = Project::new(&dump_of("error_checked_mul"));
    let source = fs::read_to_string(dump_of("error_checked_mul").with_file_name("program.rs")).unwrap();
    project.write("program.rs", &source);
    let run = project.run(&["--message-format", "json"]).expect(1, "could not legalize");
    expect_one_finish(&run, false);
    let [error] = &diagnostics(&run)[..] else { panic!("{}", run.stdout) };
    assert_eq!((error.level, &*error.code.as_ref().unwrap().code), (DiagnosticLevel::Error, "zombie"));
    let span = &error.spans[0];
    assert_eq!((&*span.file_name, span.line_start, span.column_start, span.is_primary), ("program.rs", 2, 5, true));
    assert_eq!(&source[span.byte_start as usize..span.byte_end as usize], "w.checked_mul(h)");
    let caller = error.children.iter().find(|child| child.message == "called by `shader::run`").unwrap();
    assert_eq!(caller.spans[0].line_start, 5);
    project.run(&[]).expect(1, error.rendered.as_ref().unwrap());

    let rendered = |format| diagnostics(&project.run(&["--message-format", format])).remove(0).rendered.unwrap();
    assert!(rendered("json,json-diagnostic-rendered-ansi").starts_with("\x1b["));
    assert!(rendered("json-diagnostic-short").starts_with("program.rs:2:5: error[zombie]"));
}

#[test]
fn json_counts_columns_in_characters() {
    let line = "\t/*漢*/ libm::erff(x)";
    let project = with_zombie(|text| text.replace("    1.0 - libm::erff(x)", line).replace("2:10-2:23", "2:11-2:24"));
    project.write("src/lib.rs", &format!("\r\n{line}\r\n"));
    let span = diagnostics(&project.run(&["--message-format=json"])).remove(0).spans.remove(0);
    assert_eq!((span.column_start, span.column_end, span.byte_start, span.byte_end), (8, 21, 11, 24));
}

#[test]
fn json_gives_each_repeat_its_own_text() {
    let reasons = ["same", "same", "same", "same", "same", "other"];
    let for_each = |make: &dyn Fn(usize) -> String| (1..=reasons.len()).map(make).collect::<String>();
    let marks = for_each(&|n| {
        let mark = format!("OpDecorateString %z{n} UserTypeGOOGLE");
        format!("{mark} \"Z{}\"\n{mark} \"Lsrc/lib.rs:{n}:0-{n}:1\"\n", reasons[n - 1])
    });
    let project = with_zombie(|text| {
        text.replace("%void = ", &format!("{marks}%void = "))
            .replace("%one = ", &(for_each(&|n| format!("%z{n} = OpUndef %f32\n")) + "%one = "))
            .replace("OpStore %color %value", &for_each(&|n| format!("OpLine %file {n} 0\nOpStore %color %z{n}\n")))
    });
    let errors = diagnostics(&project.run(&["--message-format=json"]));
    assert!(errors.len() >= reasons.len(), "{errors:?}");
    for error in errors {
        let (rendered, span) = (error.rendered.unwrap(), &error.spans[0]);
        let (line, column, message) = (span.line_start, span.column_start, error.message);
        let in_full = format!("error[zombie]: {message}\n --> src/lib.rs:{line}:{column}\n");
        let in_one_line = format!("src/lib.rs:{line}:{column}: error[zombie]: {message}\n");
        assert!(rendered.starts_with(&in_full) || (rendered == in_one_line && message == "same"), "{rendered}");
    }
}

#[test]
fn json_names_the_output_and_keeps_warnings() {
    let project = Project::new(&dump_of("closures"));
    project.set_shader(&dump_of("closures"), "", "fn unused() {}");
    let run = project.run(&["--message-format=json"]).expect(0, "");
    expect_one_finish(&run, true);
    assert_eq!(diagnostics(&run)[0].level, DiagnosticLevel::Warning);
    let [.., Message::CompilerArtifact(artifact), _] = &messages(&run)[..] else { panic!("{}", run.stdout) };
    assert_eq!(artifact.filenames, [project.path(OUTPUT)]);
}

#[test]
fn a_modules_text_never_reaches_the_terminal_raw() {
    let odd = "\x07\u{9b}2J\u{202e}";
    let project = with_zombie(|text| text.replace("erff", odd).replace("Erf", odd).replace("lib.rs", odd));
    for format in ["human", "short", "json"] {
        let run = project.run(&["--color=always", "--message-format", format, "--", "--print-after", "all"]);
        let printed = run.stdout + &run.stderr;
        assert!(
            printed.contains("not supported yet") && !printed.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{printed:?}"
        );
    }
}

#[test]
fn flags_reach_spvlegal() {
    let project = Project::new(&dump_of("bytes"));
    let flags = ["--", "-Os", "--strip-debug", "--forbid", "Int8", "--spirv-opt", "--compact-ids", "--emit=spvasm"];
    project
        .run(&[&["--target", "spirv-unknown-vulkan1.3"], &flags[..], &["--reflect", "r.json"]].concat())
        .expect(0, "");
    let options = Options::new().set("optimize", "size").enable("strip-debug").set("forbid", "Int8");
    let options = options.set("spirv-opt", "--compact-ids").set("emit", "spvasm").set("target-env", "vulkan1.3");
    assert!(fs::read(project.path("target/spvlegal/my_shader.spvasm")).unwrap() == legalized("bytes", options));
    assert!(fs::read_to_string(project.path("my-shader/r.json")).unwrap().contains(r#""main""#));
}

#[test]
fn wrong_usage_is_found_before_any_build() {
    let project = Project::new(&dump_of("closures"));
    project.write(OUTPUT, "kept");
    project.run(&["--", "--no-such"]).expect(2, "the option `no-such` does not exist");
    project.run(&["--", "--forbid", "Int9"]).expect(2, "Int9");
    project.run(&["--", "in.spv"]).expect(2, "unexpected `in.spv`");
    project.run(&["--", "--reflect"]).expect(2, "takes a file");
    project.run(&["--", "--reflect", "kept.spv"]).expect(2, "would overwrite `kept.spv`");
    project.run(&["-o", "-"]).expect(2, "name a file");
    project.run(&["--capabilities", "Int9"]).expect(2, "no such capability");
    project.run(&["--target", "x86_64-unknown-linux-gnu"]).expect(2, "spirv-unknown-");
    assert!(project.path(OUTPUT).exists() && !project.path("log").exists());
}

#[test]
fn an_output_that_cannot_be_written_leaves_nothing() {
    let project = Project::new(&dump_of("closures"));
    project.run(&["-o", "src"]).expect(101, "not a plain file");
    project.run(&["-o", "same", "--", "--reflect", "src/../same"]).expect(101, "a file each");
    project.run(&["-o", "../out/a.spv", "--", "--reflect", "Cargo.toml/a.json"]).expect(101, "cannot write");
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 0);
}

#[test]
fn a_header_is_named_after_its_file() {
    let project = Project::new(&dump_of("closures"));
    for (flags, symbol) in [(&[][..], " blur_x_spv["), (&["--symbol", "mine"], " mine[")] {
        project.run(&[&["-o", "../blur-x.h", "--", "--emit", "c-header"], flags].concat()).expect(0, "");
        assert!(fs::read_to_string(project.path("blur-x.h")).unwrap().contains(symbol));
    }
}

#[test]
fn cargos_flags_choose_the_package_and_the_profile() {
    let project = Project::new(&dump_of("closures"));
    let in_root = |arguments: &[&str]| project.run_in("", &[&["--backend", "back end.so"], arguments].concat());
    in_root(&["--locked"]).expect(101, "--locked");
    in_root(&[]).expect(101, "choose a package with -p: ");
    in_root(&["-p", "nothing"]).expect(101, "no package `nothing`");
    in_root(&["-p", "my-shader", "--profile", "dev", "-o", "new folder/a.spv"]).expect(0, "`dev` profile");
    expect_file(&project, "new folder/a.spv", "closures");
    in_root(&["--manifest-path", "my-shader/Cargo.toml", "--target-dir", "t", "--frozen", "-j1"])
        .expect(0, "`release`");
    expect_file(&project, "t/spvlegal/my_shader.spv", "closures");
    project.run_in("my-shader", &["--backend", "nothing.so"]).expect(101, "`nothing.so` is not a file");
}

#[test]
fn only_the_crates_that_rustc_loads_are_linked() {
    let project = Project::new(&dump_of("closures"));
    project.add_package("unused", "", &format!("// dump: {}", dump_of("subslice").display()));
    project.add_package("for-the-host", "", "pub fn help() {}");
    project.write("my-shader/build.rs", "fn main() { for_the_host::help() }");
    let manifest = "unused.path = '../unused'\n[build-dependencies]\nfor-the-host.path = '../for-the-host'";
    project.set_shader(&dump_of("closures"), &format!("{manifest}\n[lib]\ncrate-type = ['dylib']"), "");
    project.run(&[]).expect(0, "Compiling unused");
    expect_file(&project, OUTPUT, "closures");
}

#[test]
fn spirv_std_chooses_the_back_end_and_its_toolchain() {
    let project = Project::new(&dump_of("closures"));
    project.run_in("my-shader", &[]).expect(101, "`spirv-std` not found");

    project.write("Cargo.toml", "[workspace]\nmembers = ['my-shader']\nexclude = ['rust-gpu']\nresolver = '3'");
    project.write("rust-gpu/Cargo.toml", "[workspace]\nmembers = ['crates/*']\nresolver = '3'");
    project.add_package("rust-gpu/crates/spirv-std", "", "");
    project.add_package("rust-gpu/crates/rustc_codegen_spirv", "[lib]\ncrate-type = ['cdylib']", "");
    project.write("rust-gpu/crates/rustc_codegen_spirv/build.rs", "/*\nchannel = \"nightly-x\"\n*/ fn main() {}");
    project.set_shader(&dump_of("closures"), "spirv-std.path = '../rust-gpu/crates/spirv-std'", "");
    project.run_in("my-shader", &[]).expect(0, "Preparing rust-gpu");
    expect_file(&project, OUTPUT, "closures");

    assert!(fs::read_to_string(project.path("log.installed")).unwrap().starts_with("nightly-x-"));
    let backend = project.path("rust-gpu/target/release/librustc_codegen_spirv.so");
    for line in ["toolchain=nightly-x".into(), format!("-Zcodegen-backend={}", backend.display())] {
        assert!(project.last_build().contains(&line), "{line}");
    }
}
