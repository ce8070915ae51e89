//! The safe interface, against the real library.

use std::thread;

use spvlegal::{Error, ErrorKind, Format, Input, Module, Options, legalize};

const SAXPY: &[u8] = include_bytes!("../../../examples/saxpy.spv");
const ZOMBIE: &str = include_str!("../../../examples/zombie.spvasm");

fn saxpy(options: Options) -> Result<Module, Error> {
    legalize(&[Input::new("saxpy.spv", SAXPY)], &options)
}

fn refusal(assembly: &str) -> Error {
    legalize(&[Input::new("zombie.spvasm", assembly.as_bytes())], &Options::new()).unwrap_err()
}

#[test]
fn a_kernel_becomes_a_module_that_needs_no_more_work() {
    let module = saxpy(Options::new()).unwrap();
    assert_ne!(module.bytes(), SAXPY);
    assert_eq!(module.bytes(), module.words().iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>());
    assert_eq!((module.reflection(), module.report().diagnostics().count()), (None, 0));
    let again = legalize(&[Input::from_words("legal.spv", module.words())], &Options::new()).unwrap();
    assert_eq!(again.words(), module.words());
}

#[test]
fn options_give_text_reflection_and_a_trace() {
    let module = saxpy(Options::new().set("emit", "spvasm").enable("reflect").set("print-after", "all")).unwrap();
    assert!(String::from_utf8_lossy(module.bytes()).contains("OpCapability Shader"));
    assert_eq!(module.words(), saxpy(Options::new()).unwrap().words());
    assert!(module.reflection().unwrap().contains(r#""saxpy""#));
    assert!(module.report().trace().contains("OpFunction"));
}

#[test]
fn inputs_are_linked() {
    let inputs = [
        Input::new("shader", include_bytes!("../../../testdata/corpus/rustgpu/chunks_windows/shader.spv")),
        Input::new("core", include_bytes!("../../../testdata/corpus/libraries/rust-core.spv")),
    ];
    assert!(legalize(&inputs, &Options::new()).is_ok());
    let alone = legalize(&inputs[..1], &Options::new()).unwrap_err();
    assert!(alone.report().diagnostics().any(|each| each.code == "unresolved-import"), "{alone}");
}

#[test]
fn a_refusal_outlives_its_input_and_names_the_line() {
    let error = refusal(&String::from(ZOMBIE));
    assert_eq!(error.kind(), ErrorKind::Refused);
    let [only] = &error.report().diagnostics().collect::<Vec<_>>()[..] else { panic!("{error}") };
    assert_eq!((only.is_error, &*only.code, &*only.message), (true, "zombie", "Erf not supported yet"));
    assert_eq!((&*only.file, only.line, only.column), ("src/lib.rs", Some(2), Some(11)));
    assert!(format!("{error:?}").starts_with("error[zombie]: Erf not supported yet\n --> src/lib.rs:2:11\n"));
    assert!(error.report().render(Format::ColorText).starts_with("\x1b["));
    assert!(error.report().render(Format::Json).contains(r#""code": "zombie""#));
    assert!(error.report().render(Format::Sarif).contains(r#""ruleId": "zombie""#));
}

#[test]
fn an_error_prints_a_modules_text_escaped() {
    let error = refusal(&ZOMBIE.replace("ZErf", "Z\x1b[2J"));
    assert!(error.to_string().contains(r"\x1b[2J"), "{error}");
    assert!(error.report().diagnostics().next().unwrap().message.starts_with("\x1b[2J"));
}

#[test]
fn what_is_not_a_module_is_refused_by_name() {
    for bytes in [&[][..], &SAXPY[..SAXPY.len() / 2], b"\xff\xfe\xfd"] {
        let error = legalize(&[Input::new("odd\0name", bytes)], &Options::new()).unwrap_err();
        let first = error.report().diagnostics().next().unwrap();
        assert_eq!((error.kind(), &*first.file, first.line), (ErrorKind::Refused, r"odd\0name", None));
    }
}

#[test]
fn wrong_options_and_no_input_are_bad_usage() {
    let none = Options::new;
    for options in [none().enable("no-such"), none().enable("strip-debug\0x"), none().set("forbid", "Int8\0x")] {
        assert_eq!(saxpy(options).unwrap_err().kind(), ErrorKind::BadUsage);
    }
    assert_eq!(legalize(&[], &none()).unwrap_err().kind(), ErrorKind::BadUsage);
}

#[test]
fn results_cross_threads() {
    let error = thread::spawn(|| refusal(ZOMBIE)).join().unwrap();
    thread::scope(|scope| {
        let readers = [(); 4].map(|()| scope.spawn(|| error.report().render(Format::Json)));
        assert!(readers.into_iter().all(|reader| reader.join().unwrap().contains("Erf")));
    });
}

#[test]
fn the_crate_has_the_librarys_version() {
    assert_eq!(spvlegal::version(), env!("CARGO_PKG_VERSION"));
}
