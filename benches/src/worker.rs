//! Python and Go as contenders. Each is a process that reads one request a line, makes the calls,
//! and answers with their wall and processor nanoseconds, so the interleaving and statistics stay here.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use crate::claims::SMALL;
use crate::prose::Text;
use crate::race::{Contender, Turn};
use crate::scene::{Scene, WARM_UP};
use crate::{Result, Skip};

/// The inputs of one call. The files are read before the clock starts.
#[derive(Clone, Default, Serialize)]
pub struct Call {
    pub files: Vec<String>,
    pub words: Vec<String>,
}

impl Call {
    pub fn file(path: String) -> Self {
        Self { files: vec![path], words: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    Go,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Go => "Go",
        }
    }

    /// The worker's command, which `benches/run` builds and names in the environment.
    pub fn command(self, scene: &Scene) -> Result<Command> {
        let variable = format!("PARABIONT_BENCH_{}", self.name().to_uppercase());
        let program =
            std::env::var_os(variable).ok_or(Skip(format!("there is no {} worker", self.name())))?;
        let mut command = Command::new(program);
        if self == Self::Python {
            command.arg("python/worker.py");
        }
        command.arg(scene.path(""));
        Ok(command)
    }
}

pub struct Worker(RefCell<(Child, BufReader<ChildStdout>)>);

impl Worker {
    /// Starts a worker, and warms its verifier up.
    pub fn start(language: Language, scene: &Scene) -> Result<Self> {
        let mut child = language.command(scene)?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let worker = Self(RefCell::new((child, answers)));
        worker.time(
            "verify",
            1,
            &vec![Call::file(scene.file(scene.envelope(SMALL, Text::Ascii))); WARM_UP],
        )?;
        Ok(worker)
    }

    /// With several threads, each makes all of the calls.
    fn time(&self, operation: &str, threads: u32, calls: &[Call]) -> Result<Turn> {
        let (child, answers) = &mut *self.0.borrow_mut();
        let request = format!("{}\n", json!({"operation": operation, "threads": threads, "calls": calls}));
        child.stdin.as_ref().expect("it is piped").write_all(request.as_bytes())?;
        let mut answer = String::new();
        answers.read_line(&mut answer)?;
        let times: [u64; 2] =
            serde_json::from_str(&answer).map_err(|_| format!("the worker failed at {operation}"))?;
        let [wall, processor] = times.map(Duration::from_nanos);
        Ok(Turn { wall, processor })
    }

    /// As `race::prepared`, or with several threads as `race::in_parallel`.
    pub fn prepared<'a>(
        &'a self,
        operation: &'a str,
        threads: u32,
        mut prepare: impl FnMut(usize) -> Call + 'a,
    ) -> Contender<'a> {
        Box::new(move |numbers| {
            let calls: Vec<_> = numbers.map(&mut prepare).collect();
            self.time(operation, threads, &calls).expect("a timed call failed").wall / threads
        })
    }

    /// As `race::over`.
    pub fn over<'a>(&'a self, operation: &'a str, calls: &'a [Call]) -> Contender<'a> {
        Box::new(move |numbers| {
            let calls: Vec<_> = numbers.map(|number| calls[number % calls.len()].clone()).collect();
            self.time(operation, 1, &calls).expect("a timed call failed").computing()
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input first, which is its sign to end.
        let _ = self.0.get_mut().0.wait();
    }
}
