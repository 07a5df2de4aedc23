//! Gathers the static agents that `src/main.rs` embeds.
//!
//! A package takes them from the folder in `UNDERSTUDY_EMBED_AGENTS`. Any other build makes the one
//! for its own machine. A nested cargo is the one route to that which works for
//! `cargo install --git` too: that command ignores `.cargo/config.toml`.

#[path = "modules/agent/stamp.rs"]
mod stamp;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libdeflater::{CompressionLvl, Compressor};
use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FOLDER: &str = "UNDERSTUDY_EMBED_AGENTS";
/// What `uname -m` prints, and the number that an ELF header has for it.
const PACKAGED: [(&str, u16); 2] = [("x86_64", 62), ("aarch64", 183)];

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed={FOLDER}");
    let (out, stamp) = (PathBuf::from(env::var("OUT_DIR")?), stamp::of(Path::new("."))?);
    let is_release = env::var("PROFILE")? == "release";
    let own_target = env::var("CARGO_CFG_TARGET_OS")? == "linux";
    let own_machine = own_target.then_some(env::var("CARGO_CFG_TARGET_ARCH")?);

    let mut agents = Vec::new();
    if let Some(folder) = env::var_os(FOLDER) {
        for (machine, number) in PACKAGED {
            let agent = std::path::absolute(&folder)?.join(format!("understudy-agent-{machine}"));
            check(&agent, number, &stamp).map_err(|why| format!("{}: {why}", agent.display()))?;
            agents.push((machine, agent));
        }
    } else if let Some(machine) = &own_machine {
        agents.push((machine, build(&out, if is_release { "agent" } else { "agent-dev" })?));
    }

    let mut images = String::new();
    for (machine, agent) in agents {
        let bytes = fs::read(&agent)?;
        let packed = if is_release {
            vec![("xz", xz(&bytes)?), ("gzip", gzip(&bytes, CompressionLvl::best())?)]
        } else {
            // A debug agent is three times the size, and is packed again after every edit.
            vec![("gzip", gzip(&bytes, CompressionLvl::default())?)]
        };
        let mut archives = String::new();
        for (program, packed) in packed {
            let path = out.join(format!("{machine}.{program}"));
            fs::write(&path, packed)?;
            archives += &format!(
                "engine::Archive {{ program: {program:?}, bytes: include_bytes!({path:?}) }},"
            );
        }
        let sha256 = hex::encode(Sha256::digest(&bytes));
        let is_own = own_machine.as_deref() == Some(machine);
        if is_own {
            println!("cargo::rustc-env=UNDERSTUDY_AGENT_PATH={}", agent.display());
            println!("cargo::rustc-env=UNDERSTUDY_AGENT_SHA256={sha256}");
        }
        let machine = if is_own { "None".into() } else { format!("Some({machine:?})") };
        images += &format!(
            "engine::Image {{ machine: {machine}, sha256: {sha256:?}, \
             bytes: include_bytes!({agent:?}), archives: &[{archives}] }},"
        );
    }
    let agents = format!("engine::Agents {{ stamp: {stamp:?}, images: &[{images}] }}");
    Ok(fs::write(out.join("agents.rs"), agents)?)
}

fn check(agent: &Path, machine: u16, stamp: &str) -> Result<()> {
    println!("cargo::rerun-if-changed={}", agent.display());
    let bytes = fs::read(agent)?;
    if !bytes.starts_with(b"\x7fELF") || bytes.get(18..20) != Some(&machine.to_le_bytes()) {
        return Err("it is no program for that architecture".into());
    }
    if !bytes.windows(stamp.len()).any(|window| window == stamp.as_bytes()) {
        return Err("it was built from other sources. Run packaging/agents again".into());
    }
    Ok(())
}

fn build(out: &Path, profile: &str) -> Result<PathBuf> {
    let (target, target_dir) = (env::var("TARGET")?, out.join("t"));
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
    Ok(target_dir.join(&target).join(profile).join("understudy_agent"))
}

fn gzip(bytes: &[u8], level: CompressionLvl) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new(level);
    let mut packed = vec![0; compressor.gzip_compress_bound(bytes.len())];
    let length = compressor.gzip_compress(bytes, &mut packed)?;
    packed.truncate(length);
    Ok(packed)
}

/// At xz's default level, so a host whose xz can pack has the memory to unpack this.
fn xz(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(liblzma::encode_all(bytes, 6)?)
}
