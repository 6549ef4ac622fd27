//! The build script. It sets `cfg(unoptimised)`, under which a few loops avoid vector instructions,
//! since each of those is then a chain of calls.

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
