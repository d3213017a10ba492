//! Generates the messages and the service. protox compiles the files, so `protoc` need not be
//! installed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = ["cluster.proto", "results.proto"];
    files.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    Ok(tonic_prost_build::configure().btree_map(".").compile_fds(protox::compile(files, ["."])?)?)
}
