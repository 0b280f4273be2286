//! The same calls on a store of a thousand bonds and on one of a million.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::time::Instant;

use crate::claims::SMALL;
use crate::probe::{self, MIB};
use crate::prose::Text;
use crate::race::{Pace, prepared};
use crate::report::{Table, count, figure, row, time, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, abi};

/// A command streams if a thousand times the history costs it no more memory than this, which leaves room for
/// SQLite's page caches to fill.
pub const STREAMING_MIB: f64 = 8.0;

struct Filled {
    path: String,
    bond_ids: Vec<String>,
}

impl Filled {
    fn load(&self) -> Result<()> {
        io::copy(&mut File::open(&self.path)?, &mut io::sink())?;
        Ok(())
    }

    fn evict(&self) -> Result<()> {
        let file = File::open(&self.path)?;
        // SAFETY: the descriptor is open, and the call only gives advice.
        match unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) } {
            0 => Ok(()),
            code => Err(io::Error::from_raw_os_error(code).into()),
        }
    }
}

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    let fill = |bonds| -> Result<_> {
        let path = scene.unused_path();
        let mut bond_ids = scene.fill(&scene::receiver(&verifier, &path)?.1, bonds, SMALL, Text::Ascii)?;
        fastrand::Rng::with_seed(0).shuffle(&mut bond_ids);
        Ok(Filled { path, bond_ids })
    };
    let (many, started) = (if run.quick { 10_000 } else { 1_000_000 }, Instant::now());
    let large = fill(many)?;
    let (took, bytes) = (started.elapsed().as_secs_f64(), fs::metadata(&large.path)?.len() as usize);
    let (size, many) = (count(bytes / many), count(many));
    println!("Filling a store with {many} small bonds took {}, and {size} bytes a bond.\n", time(took * 1e6));
    let stores = [fill(1000)?, large];
    commands(run, &stores, &many)?;

    let mut table = Table::new(
        format!(
            "Microseconds a call, on bonds picked at random, with both files in the kernel's cache. The large store has {many}. Accepts come last, and add up to 1,500 to each."
        ),
        "Call|1,000 bonds|Large store|Ratio",
    );
    let mut add = |call: &str, [few, lots]: [f64; 2]| {
        table.add(row![call, figure(few), figure(lots), times(lots / few)]);
        run.targets.at_most(format!("{call} at {many} bonds: time over that at 1,000"), lots / few, 1.5, "×");
    };
    stores.iter().try_for_each(Filled::load)?;
    // No other handle is open yet, so this is the whole cost of opening and closing.
    let open = stores.each_ref().map(|store| prepared(|_| (), |()| abi::store_open(&store.path, false)));
    add("Open", run.pace.race(5, open));

    let handles =
        [scene::receiver(&verifier, &stores[0].path)?, scene::receiver(&verifier, &stores[1].path)?];
    let both = [0, 1].map(|at| (&stores[at].bond_ids, &handles[at].0, &handles[at].1));
    let read = |first: usize| {
        both.map(|(ids, _, receiver)| {
            prepared(move |n| &ids[(first + n) % ids.len()], |id| receiver.read(id))
        })
    };
    // How much of a large file the kernel keeps is up to the machine, so both extremes are timed.
    stores[1].evict()?;
    let [_, from_disk] = run.pace.race(SMALL.calls, read(0));
    stores.iter().try_for_each(Filled::load)?;
    add("Read", run.pace.race(SMALL.calls, read(stores[1].bond_ids.len() / 2)));

    // A fixed number of rounds, so that the small store stays small and does not run out of live bonds.
    let counted = |rounds| Pace { rounds, budget: Default::default() };
    let revoke = both.map(|(ids, store, _)| prepared(|n| &ids[n], |id| store.revoke(id)));
    add("Revoke", counted(run.pace.rounds * 8).race(5, revoke));
    let fresh = |_| scene.envelope(SMALL, Text::Ascii);
    let accept = both.map(|(.., receiver)| prepared(fresh, |envelope| receiver.accept(envelope)));
    add("Accept", counted(run.pace.rounds).race(250, accept));
    table.print();
    println!("With the large file dropped from the kernel's cache, a read takes {}.\n", time(from_disk));
    Ok(())
}

fn commands(run: &mut Run, stores: &[Filled; 2], many: &str) -> Result<()> {
    let mut table = Table::new(
        format!("One run of each command that goes through a whole store. The large store has {many} bonds."),
        "Command|1,000 bonds|Peak, MiB|Large store|Peak, MiB",
    );
    for command in ["history verify", "history export", "history show"] {
        let measure = |store: &Filled| {
            let words: Vec<_> = command.split(' ').collect();
            probe::ask(&[&["command"], &words[..], &["--store", &store.path]].concat())
        };
        let ([short, low], [long, high]) = (measure(&stores[0])?, measure(&stores[1])?);
        table.add(row![
            format!("`{command}`"),
            time(short),
            figure(low / MIB),
            time(long),
            figure(high / MIB)
        ]);
        let work = format!("`{command}` streams: more memory at {many} bonds than at 1,000");
        run.targets.at_most(work, ((high - low) / MIB).max(0.0), STREAMING_MIB, " MiB");
    }
    table.print();
    Ok(())
}
