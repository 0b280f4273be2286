//! The sender's side of a delivery folder: `publish`, `handoff` and `surface`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use parabiont::{Notification, PublishOptions, Surface, SurfaceParts, publish};

use crate::args::read_object;
use crate::output::{Exit, Output};

/// Put a fresh signed object into a delivery folder; --json prints its notification
#[derive(Args)]
pub struct Publish {
    /// Any signed object
    object: PathBuf,
    /// The folder, which must exist
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// The priority in its name [default: normal]
    #[arg(long)]
    priority: Option<String>,
    /// The sender's name, for the notification
    #[arg(long, value_name = "NAME")]
    from_agent: Option<String>,
    /// The sender's store, so that the object follows any handoff of its line
    #[cfg(feature = "store")]
    #[arg(long, value_name = "STORE", value_parser = crate::store_args::location())]
    store: Option<PathBuf>,
    /// Go by this Unix time instead of the clock
    #[arg(long, value_name = "TIME")]
    now: Option<i64>,
}

impl Publish {
    pub fn run(self, out: &Output) -> Exit {
        let (object, options) = (
            read_object(&self.object)?,
            PublishOptions { priority: self.priority, from_agent: self.from_agent, now: self.now },
        );
        #[cfg(feature = "store")]
        if let Some(store) = self.store {
            let notifications = parabiont::Store::open(store)?.publish(object, &self.to, &options)?;
            return out.report(&serde_json::json!({ "items": notifications }), || {
                notifications.iter().map(published_line)
            });
        }
        let notification = publish(object, &self.to, &options)?;
        out.report(&notification, || [published_line(&notification)])
    }
}

pub fn published_line(notification: &Notification) -> String {
    format!(
        "published {}",
        notification.metadata.envelope_ref.as_ref().unwrap_or(&notification.metadata.envelope_name)
    )
}

/// Move a published object to a second folder if it is still unclaimed after a window
#[cfg(feature = "store")]
#[derive(Args)]
pub struct Handoff {
    /// The published file
    file: PathBuf,
    /// How long it may wait, from the first call
    #[arg(long, value_name = "SECONDS")]
    window: u32,
    /// The second folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// What carries over, for the record, such as content,lease
    #[arg(long, value_name = "WORDS", required = true, value_delimiter = ',', value_parser = crate::args::parsed::<parabiont::Name>)]
    preserved: Vec<parabiont::Name>,
    #[command(flatten)]
    store: crate::store_args::StoreArg,
    /// Make the sender's store if there is none
    #[arg(long)]
    create: bool,
    /// Stay until it is claimed or moved, instead of looking once
    #[arg(long, conflicts_with = "now")]
    wait: bool,
}

#[cfg(feature = "store")]
impl Handoff {
    pub fn run(self, out: &Output) -> Exit {
        use parabiont::interface::format_time;
        use parabiont::{HandoffOptions, HandoffState, Store};

        if self.create {
            Store::create(&self.store.store)?;
        }
        let (store, file) = (self.store.open()?, PathBuf::from(".").join(self.file));
        let options = HandoffOptions {
            folder: file.parent().unwrap_or(&file).into(),
            name: file.file_name().unwrap_or_default().to_string_lossy().into(),
            window_seconds: self.window,
            to: self.to,
            preserved: self.preserved,
        };
        let mut handoff = store.hand_off(&options)?;
        while self.wait && handoff.state == HandoffState::Waiting {
            std::thread::sleep(std::time::Duration::from_millis(200));
            handoff = store.hand_off(&options)?;
        }
        out.report(&handoff, || match handoff.state {
            HandoffState::Waiting => {
                [format!("waiting; run this again from {}", format_time(handoff.lapses_at))]
            }
            HandoffState::Claimed => ["claimed from the first folder".into()],
            HandoffState::Moved => {
                [format!("moved to {}; publish the rest of its line with --store", options.to.display())]
            }
        })
    }
}

/// Parse or build a surface name
#[derive(Subcommand)]
pub enum SurfaceCommand {
    /// Check a name and print its segments
    Parse {
        /// time.context.profile.priority[.extension]
        name: String,
    },
    /// Check segments and print their name
    Build {
        /// 20260514t064148z, 2026-05-14t06-41-48z or 2026-05-14
        time: String,
        /// A capsule's purpose
        context: String,
        /// A capsule's audience
        profile: String,
        /// A routing hint
        #[arg(default_value = "normal")]
        priority: String,
        /// Keeps names apart
        extension: Option<String>,
    },
}

impl SurfaceCommand {
    pub fn run(self, out: &Output) -> Exit {
        match self {
            Self::Parse { name } => {
                let surface = Surface::parse(&name)?;
                let SurfaceParts { time, context, profile, priority, extension } = &surface.parts;
                let segments =
                    [("time", time), ("context", context), ("profile", profile), ("priority", priority)];
                let segments =
                    segments.into_iter().chain(extension.iter().map(|extension| ("extension", extension)));
                out.report(&surface, || segments.map(|(segment, text)| format!("{segment:11}{text}")))
            }
            Self::Build { time, context, profile, priority, extension } => {
                let surface = Surface::build(SurfaceParts { time, context, profile, priority, extension })?;
                out.report(&surface, || [surface.to_string()])
            }
        }
    }
}
