//! Times libparabiont through its C ABI, its bindings and its command line. Start it with `benches/run`.

mod abi;
mod bare;
mod chart;
mod claims;
mod peers;
mod probe;
mod prose;
mod race;
mod report;
mod scene;
mod sections;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use race::Pace;
use report::Targets;
use sections::SECTIONS;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Why a section cannot run on this machine.
#[derive(Debug)]
struct Skip(String);

impl std::fmt::Display for Skip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skip {}

struct Run {
    quick: bool,
    pace: Pace,
    targets: Targets,
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut names: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["--probe", probe @ ..] = &names[..] {
        return probe::answer(probe).map(|()| ExitCode::SUCCESS);
    }
    let quick = names.contains(&"--quick");
    names.retain(|&name| name != "--quick");
    let known = SECTIONS.map(|(name, ..)| name);
    if !names.iter().all(|name| known.contains(name)) {
        eprintln!("usage: benches/run [--quick] [SECTION...]\nsections: {}", known.join(" "));
        return Ok(ExitCode::from(2));
    }

    let (rounds, budget) = if quick { (1, 15) } else { (5, 150) };
    let pace = Pace { rounds, budget: Duration::from_millis(budget) };
    let mut run = Run { quick, pace, targets: Targets::default() };
    println!("# libparabiont benchmarks\n\n{}\n", machine()?);
    if quick {
        println!("This is a quick run, with few rounds and small stores. Do not quote it.\n");
    }
    let mut code = ExitCode::SUCCESS;
    for (name, title, section) in SECTIONS.into_iter().filter(|it| names.is_empty() || names.contains(&it.0))
    {
        println!("## {title}\n");
        let started = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| section(&mut run)));
        if let Err(cause) = outcome.unwrap_or_else(|_| Err("a call failed".into())) {
            println!("Not measured: {cause}.\n");
            run.targets.not_measured(format!("`{name}`: {cause}."));
            if !cause.is::<Skip>() {
                code = ExitCode::FAILURE;
            }
        }
        eprintln!("[{name}: {:.0?}]", started.elapsed());
    }
    run.targets.print();
    Ok(code)
}

fn machine() -> Result<String> {
    let (cpus, load) = (std::fs::read_to_string("/proc/cpuinfo")?, std::fs::read_to_string("/proc/loadavg")?);
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name\t: "));
    Ok(format!(
        "{}, {} cores, load average {} at the start. Times are medians of interleaved rounds.",
        model.unwrap_or(std::env::consts::ARCH),
        std::thread::available_parallelism()?,
        load.split(' ').next().unwrap_or_default(),
    ))
}
