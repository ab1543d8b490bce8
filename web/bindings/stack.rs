//! The engines' build script. It gives each as much stack as a native main thread has, which its limits on nesting assume.

fn main() {
    println!("cargo::rerun-if-changed=../bindings/stack.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size=8388608");
    }
}
