//! Draining a delivery folder, and watching one.

use std::fs::{self, File};
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::scale::STREAMING_MIB;
use crate::claims::TYPICAL;
use crate::probe::{self, MIB, parabiont};
use crate::prose::{TEXTS, Text};
use crate::race::{Pace, prepared, quantile};
use crate::report::{Table, count, figure, row, time, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, abi};

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    watch(run, &scene, &verifier)?;

    let objects = if run.quick { 500 } else { 10_000 };
    let envelopes: Vec<_> = (0..objects).map(|number| scene.envelope(TYPICAL, TEXTS[number % 2])).collect();
    let published = new_folder(&scene)?;
    for envelope in &envelopes {
        abi::publish(envelope, &published, "")?;
    }
    let new_receiver = || scene::receiver(&verifier, &scene.unused_path()).expect("a store can be made").1;
    let full_folder = |_| (new_receiver(), copy(&scene, &published, objects).expect("the disk has room"));
    let [drained, accepted] = Pace { rounds: run.pace.rounds.min(2), ..run.pace }.race(
        1,
        [
            prepared(full_folder, |(receiver, folder)| drain(receiver, folder, objects)),
            prepared(|_| new_receiver(), |receiver| envelopes.iter().try_for_each(|it| receiver.accept(it))),
        ],
    );
    let peak = |objects| -> Result<f64> {
        let (folder, [policy, key]) = (copy(&scene, &published, objects)?, scene.trust());
        let [_, peak] =
            probe::ask(&["command", "receive", &folder, &policy, &key, "--store", &scene.unused_path()])?;
        Ok(peak / MIB)
    };
    let (low, high, objects) = (peak(objects / 10)?, peak(objects)?, count(objects));

    let mut table = Table::new(
        "Typical objects, half ASCII and half mixed. The peaks are those of `parabiont receive`.",
        "Objects|Drain a folder|Single accepts|Ratio|Peak, MiB|Peak with a tenth of them",
    );
    table.add(row![
        objects,
        time(drained),
        time(accepted),
        times(drained / accepted),
        figure(high),
        figure(low)
    ]);
    table.print();
    run.targets.at_most(
        format!("Drain {objects} objects: time over single accepts"),
        drained / accepted,
        1.0,
        "×",
    );
    let work = format!("Drain {objects} objects: more memory than for a tenth of them");
    run.targets.at_most(work, (high - low).max(0.0), STREAMING_MIB, " MiB");
    Ok(())
}

fn new_folder(scene: &Scene) -> Result<String> {
    let folder = scene.unused_path();
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// A new folder with so many of the published objects, on disk as publishing leaves them.
fn copy(scene: &Scene, published: &str, objects: usize) -> Result<String> {
    let folder = new_folder(scene)?;
    for entry in fs::read_dir(published)?.take(objects) {
        let entry = entry?;
        fs::copy(entry.path(), std::path::Path::new(&folder).join(entry.file_name()))?;
    }
    let handle = File::open(&folder)?;
    // SAFETY: the descriptor stays open for the call.
    if unsafe { libc::syncfs(std::os::fd::AsRawFd::as_raw_fd(&handle)) } != 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    Ok(folder)
}

fn drain(receiver: &abi::Receiver, folder: &str, objects: usize) -> Result<()> {
    let (mut after, mut accepted) = (Value::Null, 0);
    loop {
        let mut page = abi::receiver_receive(receiver, folder, json!({"after": after}).to_string())?.json();
        accepted +=
            page["items"].as_array().into_iter().flatten().filter(|it| !it["decision"].is_null()).count();
        after = page["next"].take();
        if after.is_null() {
            return if accepted == objects {
                Ok(())
            } else {
                Err(format!("only {accepted} were accepted").into())
            };
        }
    }
}

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn watch(run: &mut Run, scene: &Scene, verifier: &abi::Verifier) -> Result<()> {
    let (folder, store) = (new_folder(scene)?, scene.unused_path());
    let (_, reader) = scene::receiver(verifier, &store)?;
    let mut command = parabiont(["receive", "--watch", &folder, "--store", &store]);
    let _watcher = Watcher(command.args(scene.trust()).stderr(std::process::Stdio::null()).spawn()?);

    let mut rng = fastrand::Rng::with_seed(0);
    let mut waits = Vec::new();
    for _ in 0..=run.pace.rounds * 30 {
        // Random pauses keep publication out of step with the watcher's looking.
        std::thread::sleep(Duration::from_micros(rng.u64(2000..20_000)));
        let claims = scene.claims(TYPICAL, Text::Mixed);
        let (envelope, started) = (scene.sign(&claims), Instant::now());
        abi::publish(envelope, &folder, "")?;
        while let Err(cause) = reader.read(&claims.bond_id) {
            if started.elapsed() > Duration::from_secs(10) {
                return Err(format!("the watcher took nothing: {cause}").into());
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        waits.push(started.elapsed().as_secs_f64() * 1e3);
    }
    // The first wait includes the watcher's start.
    let [median, slow] = [0.5, 0.95].map(|fraction| quantile(&mut waits[1..], fraction));
    let mut table = Table::new(
        "From the start of `publish` until another process can read the bond, under `parabiont receive --watch`.",
        "Median|95th percentile",
    );
    table.add(row![time(median * 1e3), time(slow * 1e3)]);
    table.print();
    run.targets.at_most("Watch: from publication to readable, median", median, 10.0, " ms");
    Ok(())
}
