//! Builds the static agent, which `src/main.rs` embeds.
//!
//! A nested cargo is the one route that works for `cargo install --git` too: that command ignores
//! `.cargo/config.toml`.

use std::env;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    for input in ["modules", "pycompat/src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let target = env::var("TARGET")?;
    let profile = if env::var("PROFILE")? == "release" { "agent" } else { "agent-dev" };
    let target_dir = PathBuf::from(env::var("OUT_DIR")?).join("t");

    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--package", "understudy-agent"])
        .args(["--profile", profile, "--target", &target, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static")
        // Under `cargo clippy` this names clippy, which would lint the same code a second time.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the agent did not build".into());
    }

    let agent = target_dir.join(&target).join(profile).join("understudy_agent");
    let digest = hex::encode(Sha256::digest(fs::read(&agent)?));
    println!("cargo::rustc-env=UNDERSTUDY_AGENT_PATH={}", agent.display());
    println!("cargo::rustc-env=UNDERSTUDY_AGENT_SHA256={digest}");
    Ok(())
}
