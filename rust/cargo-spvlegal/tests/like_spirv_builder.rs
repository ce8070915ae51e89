//! The command must compile as rust-gpu's own driver does. This test is alone in its program, as it sets variables.

mod support;

use std::collections::BTreeSet;
use std::env;

use cargo_gpu_install::spirv_builder::{Capability, SpirvBuilder, SpirvBuilderError};
use support::{Project, dump_of};

fn compiler_settings(project: &Project) -> BTreeSet<String> {
    let is_setting = |line: &String| ["-Z", "-C", "CARGO_"].iter().any(|start| line.starts_with(start));
    project.last_build().into_iter().filter(is_setting).collect()
}

#[test]
fn the_flags_are_spirv_builders_but_its_linker_has_no_say() {
    let project = Project::new(&dump_of("chunks_windows"));
    let backend = project.path("back end.so");
    let features = ["--capabilities", "Float64", "--extensions", "SPV_KHR_shader_clock"];
    project.run_in("my-shader", &[&["--backend", backend.to_str().unwrap()], &features[..]].concat()).expect(0, "");
    let ours = compiler_settings(&project);

    for (name, value) in project.environment() {
        // SAFETY: no other test runs in this process.
        unsafe { env::set_var(name, value) };
    }
    let mut builder = SpirvBuilder::new(project.path("my-shader"), "spirv-unknown-vulkan1.2");
    builder.capabilities = vec![Capability::Int8, Capability::Int16, Capability::Int64, Capability::Float64];
    builder.build_script.forward_rustc_warnings = Some(true); // Keeps the linker's refusal out of the test's log.
    let builder = builder.extension("SPV_KHR_shader_clock").rustc_codegen_spirv_location(backend);
    assert!(matches!(builder.target_dir_path(project.path("theirs")).build(), Err(SpirvBuilderError::BuildFailed)));
    assert!(project.last_build().contains(&"dylib".into()));
    assert_eq!(ours, compiler_settings(&project));
    assert_eq!(project.run(&[]).expect(0, "Wrote").stdout, "");
}
