//! `serve`, `send` and `mcp`, which the Python package does.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::Args;
use parabiont::Reason;

use crate::output::{Exit, Output};

/// The reference's package has our name too, and no `Home`.
const IS_INSTALLED: &str = "from parabiont import Home";

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Passed {
    /// Its options, which --help lists
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "OPTION")]
    arguments: Vec<OsString>,
    #[arg(from_global)]
    home: Option<PathBuf>,
}

impl Passed {
    /// Becomes the module, so that signals and standard input go straight to it.
    fn hand_to(self, module: &str, extra: &str) -> Exit {
        // pip puts this command beside the Python that has the package.
        let beside = std::env::current_exe().ok().map(|command| command.with_file_name("python3"));
        let has_package = |python: &PathBuf| {
            let mut probe = Command::new(python);
            probe
                .args(["-P", "-c", IS_INSTALLED])
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            probe.status().is_ok_and(|status| status.success())
        };
        let Some(python) = beside.into_iter().chain(["python3".into()]).find(has_package) else {
            return Err(Reason::NotBuilt.because(format!(
                "this command needs the Python package; with Python 3.11 or later, run `pip install './bindings/python[{extra}]'` in libparabiont's source"
            )));
        };
        let mut command = Command::new(&python);
        command
            .args(["-P", "-m", module])
            .args(self.arguments)
            .envs(self.home.map(|home| ("PARABIONT_HOME", home)));
        Err(Reason::Internal.because(command.exec().to_string()).about(python.display()))
    }
}

/// Take and deliver shares over A2A
#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    passed: Passed,
}

impl Serve {
    pub fn run(self, _: &Output) -> Exit {
        self.passed.hand_to("parabiont.a2a", "a2a")
    }
}

/// Send a signed object to an A2A receiver
#[derive(Args)]
pub struct SendCommand {
    #[command(flatten)]
    passed: Passed,
}

impl SendCommand {
    pub fn run(self, _: &Output) -> Exit {
        self.passed.hand_to("parabiont.a2a.send", "a2a")
    }
}

/// Give an MCP host a home's context, and let its model propose notes
#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    passed: Passed,
}

impl Mcp {
    pub fn run(self, _: &Output) -> Exit {
        self.passed.hand_to("parabiont.mcp", "mcp")
    }
}
