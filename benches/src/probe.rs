//! Measurements that need a process of their own: the harness runs itself with `--probe`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::claims::{SMALL, Spelling};
use crate::prose::Text;
use crate::scene::{Scene, WARM_UP, public_key, signing_key};
use crate::{Result, abi};

pub const MIB: f64 = (1 << 20) as f64;

/// Runs a probe in a new process, and gives its figures.
pub fn ask<const N: usize>(arguments: &[&str]) -> Result<[f64; N]> {
    let mut probe = Command::new(std::env::current_exe()?);
    let output = probe.arg("--probe").args(arguments).stderr(Stdio::inherit()).output()?;
    let figures: Vec<f64> = serde_json::from_slice(&output.stdout).unwrap_or_default();
    figures.try_into().map_err(|_| format!("the probe {arguments:?} failed").into())
}

pub fn answer(arguments: &[&str]) -> Result<()> {
    let figures = match *arguments {
        ["first-call", folder, envelope] => first_call(folder, envelope)?,
        ["verify-memory", folder, envelope] => verify_memory(folder, envelope)?,
        ["table-memory"] => table_memory()?,
        ["command", ref arguments @ ..] => command(arguments)?,
        _ => return Err("no such probe".into()),
    };
    println!("{figures:?}");
    Ok(())
}

/// The `parabiont` command, with its output thrown away.
pub fn parabiont(arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Command {
    let mut command = Command::new("parabiont");
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// Runs a command to its end, and fails unless that is the exit code.
pub fn finish(command: &mut Command, code: i32) -> Result<()> {
    let output = command.output()?;
    if output.status.code() == Some(code) {
        return Ok(());
    }
    Err(format!("{command:?}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr)).into())
}

pub fn load_verifier(folder: &str) -> abi::Result<abi::Verifier> {
    let policy = abi::policy_load(format!("{folder}/policy.yaml"))?;
    abi::verifier_new(&policy, &abi::public_key_load(format!("{folder}/issuer.pub.pem"))?)
}

/// Microseconds: to load, for the first call, the second, the slowest, and the last of the warm-up.
fn first_call(folder: &str, envelope: &str) -> Result<Vec<f64>> {
    let envelope = fs::read(envelope)?;
    let mut started = Instant::now();
    let mut lap = || std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64() * 1e6;
    let verifier = load_verifier(folder)?;
    let load = lap();
    let calls = (0..WARM_UP).map(|_| verifier.verify(&envelope).map(|()| lap()));
    let calls = calls.collect::<abi::Result<Vec<_>>>()?;
    Ok(vec![load, calls[0], calls[1], calls.iter().copied().fold(0.0, f64::max), calls[WARM_UP - 1]])
}

/// Bytes by which the peak grows during one call, with the input already in memory.
fn verify_memory(folder: &str, envelope: &str) -> Result<Vec<f64>> {
    let (verifier, envelope) = (load_verifier(folder)?, fs::read(envelope)?);
    let before = status("VmRSS:")?;
    verifier.verify(&envelope)?;
    Ok(vec![status("VmHWM:")? - before])
}

/// Bytes by which the heap grows once all of 256 keys are in steady use.
fn table_memory() -> Result<Vec<f64>> {
    let scene = Scene::new()?;
    let keys: Vec<_> = (0..256).map(signing_key).collect();
    let verifier =
        abi::Verifier::of(&scene.policy, &keys.iter().map(public_key).collect::<abi::Result<Vec<_>>>()?)?;
    let claims = scene.claims(SMALL, Text::Ascii);
    let envelopes: Vec<_> = keys.iter().map(|key| claims.envelope(key, Spelling::Compact)).collect();
    verifier.verify(&envelopes[0])?;
    let before = status("RssAnon:")?;
    for envelope in &envelopes {
        (0..WARM_UP).try_for_each(|_| verifier.verify(envelope))?;
    }
    Ok(vec![status("RssAnon:")? - before])
}

/// A command's microseconds and peak bytes. A child's peak starts from its parent's, so the parent
/// must be this small process and not the harness.
fn command(arguments: &[&str]) -> Result<Vec<f64>> {
    let started = Instant::now();
    finish(&mut parabiont(arguments), 0)?;
    let took = started.elapsed().as_secs_f64() * 1e6;
    // SAFETY: an rusage is plain integers, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    Ok(vec![took, usage.ru_maxrss as f64 * 1024.0])
}

fn status(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}
