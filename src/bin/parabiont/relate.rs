//! `relationship` and `node`: lasting accounts, and the runtimes that speak for them.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use parabiont::interface::format_time;
use parabiont::{
    Branch, Issuer, IssuerName, Name, Node, ObjectType, PageQuery, Policy, PrivateKey, PublicKey,
    PublishOptions, Relationship, RelationshipId, Result, Scope, Store, publish,
};
use serde_json::json;

use crate::args::{load, parsed, private_key, read};
use crate::deliver::published_line;
use crate::destination::{Destination, Document};
use crate::output::{Exit, Output};
use crate::paging::Paging;
use crate::store_args::{ReceiverArgs, StoreArg, as_node};

/// Make, list and end relationships between two accounts
#[derive(Subcommand)]
pub enum RelationshipCommand {
    /// Sign an offer with --identity; accept it once the peer has countersigned
    Offer {
        /// The peer's public key, which must be among the trusted ones
        peer: PathBuf,
        /// A surface that it covers; repeat it for several
        #[arg(long, value_name = "PURPOSE.AUDIENCE", required = true, value_parser = parsed::<Scope>)]
        surface: Vec<Scope>,
        #[command(flatten)]
        signing: Signing,
    },
    /// Agree, with --identity, to a peer's offer or ending
    Countersign {
        /// The offer or ending
        object: PathBuf,
        #[command(flatten)]
        signing: Signing,
    },
    /// List the relationships in a store
    List {
        #[command(flatten)]
        store: StoreArg,
        #[command(flatten)]
        paging: Paging,
    },
    /// End one and its bonds, and sign that with --identity for the peer to accept or countersign
    End {
        /// The relationship
        #[arg(value_parser = parsed::<RelationshipId>)]
        relationship_id: RelationshipId,
        #[command(flatten)]
        signing: Signing,
    },
    /// End one and its bonds in this store only, with no key
    Abandon {
        /// The relationship
        #[arg(value_parser = parsed::<RelationshipId>)]
        relationship_id: RelationshipId,
        #[command(flatten)]
        store: StoreArg,
    },
    /// Take bare envelopes again from an issuer that a relationship made parcel-only
    AllowEnvelopes {
        /// Its name, or its key's fingerprint
        #[arg(value_parser = parsed::<IssuerName>)]
        issuer: IssuerName,
        #[command(flatten)]
        store: StoreArg,
    },
}

#[derive(Args)]
#[group(id = "relating")]
pub struct Signing {
    #[command(flatten)]
    receiver: ReceiverArgs,
    #[command(flatten)]
    destination: Destination,
}

impl Signing {
    fn run(
        &self,
        out: &Output,
        writes: ObjectType,
        next_step: &str,
        sign: impl FnOnce(parabiont::Receiver) -> Result<String>,
    ) -> Exit {
        self.destination.check(Document::Signed(writes), &self.receiver.files())?;
        let object = sign(self.receiver.receiver()?)?;
        let id = parabiont::inspect(&object)?.claimed["body"]["relationship_id"].take();
        let summary = format!("relationship {}: {next_step}", id.as_str().unwrap_or_default());
        self.destination.deliver(out, "object", &object, json!({ "relationship_id": id }), vec![summary])
    }
}

impl RelationshipCommand {
    pub fn run(self, out: &Output) -> Exit {
        match self {
            Self::Offer { peer, surface, signing } => signing.run(
                out,
                ObjectType::Relationship,
                "offered; the peer countersigns this",
                |receiver| receiver.offer(&load(&peer, PublicKey::parse)?, &surface),
            ),
            Self::Countersign { object, signing } => {
                let object = read(&object)?;
                let writes = parabiont::inspect(&object)?.object_type;
                signing.run(out, writes, "countersigned; the peer accepts this", |receiver| {
                    receiver.countersign(object)
                })
            }
            Self::End { relationship_id, signing } => signing.run(
                out,
                ObjectType::Ending,
                "ended here; the peer accepts or countersigns this",
                |receiver| receiver.end_relationship(&relationship_id),
            ),
            Self::List { store, paging } => {
                let store = store.open()?;
                paging.print(
                    out,
                    |after, limit| store.relationships(&PageQuery { after, limit }),
                    relationship_line,
                )
            }
            Self::Abandon { relationship_id, store } => {
                let relationship = store.open()?.abandon_relationship(&relationship_id)?;
                out.report(&relationship, || [relationship_line(&relationship)])
            }
            Self::AllowEnvelopes { issuer, store } => {
                store.open()?.allow_envelopes(&issuer)?;
                out.report(&json!({ "issuer": issuer }), || {
                    [format!("{issuer} may send bare envelopes again")]
                })
            }
        }
    }
}

fn relationship_line(relationship: &Relationship) -> String {
    let surfaces: Vec<_> = relationship.surfaces.iter().map(Scope::to_string).collect();
    format!(
        "{}  {}  with {}  on {}",
        relationship.relationship_id,
        relationship.state,
        relationship.peer,
        surfaces.join(" ")
    )
}

#[derive(Args)]
pub struct NodeArgs {
    /// The node's name
    #[arg(value_parser = parsed::<Name>)]
    name: Name,
    /// Its account's private key
    #[arg(long, value_name = "FILE")]
    identity: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
}

/// See how a node would restart, or attest its runtime
#[derive(Subcommand)]
pub enum NodeCommand {
    /// Say whether a start would resume or reseed, and use nothing up
    Plan(NodeArgs),
    /// Start the node, attest its runtime for every surviving relationship, and close it
    Attest {
        #[command(flatten)]
        node: NodeArgs,
        /// How long the attestations last: at most 86400 [default: 3600]
        #[arg(long)]
        seconds: Option<u32>,
        /// Publish them into this folder; --json prints them instead
        #[arg(long, value_name = "DIR", required_unless_present = "json")]
        to: Option<PathBuf>,
    },
}

impl NodeCommand {
    pub fn run(self, out: &Output) -> Exit {
        let (Self::Plan(node) | Self::Attest { node, .. }) = &self;
        let identity = node.identity.as_deref().map(private_key).transpose()?;
        let Self::Attest { seconds, to, .. } = &self else {
            let restart = Node::plan(&node.store.open()?, &node.name, identity.as_ref())?;
            return out.report(&restart, || [format!("{} ({})", restart.branch, restart.reason)]);
        };
        let (start, round) = as_node(&node.store.on_demand()?, &node.name, identity.as_ref(), |node| {
            Ok((node.started().clone(), node.attest(*seconds)?))
        })?;

        let mut lines =
            vec![format!("node {}: {} ({})", node.name, start.restart.branch, start.restart.reason)];
        for attested in &round.refreshed {
            lines.push(format!(
                "refreshed {} until {}",
                attested.relationship_id,
                format_time(attested.expires_at)
            ));
            if let Some(folder) = to {
                lines.push(published_line(&publish(
                    &attested.attestation,
                    folder,
                    &PublishOptions { now: node.store.now, ..PublishOptions::default() },
                )?));
            }
        }
        for (word, list) in [("skipped", &round.skipped), ("refused", &round.refused)] {
            lines
                .extend(list.iter().map(|left| format!("{word} {} ({})", left.relationship_id, left.reason)));
        }
        out.report(&json!({ "start": start, "refreshed": round.refreshed, "skipped": round.skipped, "refused": round.refused }), || lines)
    }
}

#[derive(Args)]
pub struct AsRuntime {
    /// Seal it under this relationship, as the runtime of --node
    #[arg(long, value_name = "ID", requires_all = ["node", "store"], value_parser = parsed::<RelationshipId>)]
    relationship: Option<RelationshipId>,
    /// The sending node
    #[arg(long, value_name = "NAME", requires = "relationship", value_parser = parsed::<Name>)]
    node: Option<Name>,
    /// The sender's store
    #[arg(long, value_name = "STORE", value_parser = crate::store_args::location(), requires = "relationship")]
    store: Option<PathBuf>,
}

impl AsRuntime {
    pub fn issuer(&self, out: &Output, policy: &Policy, key: &PrivateKey) -> Result<Issuer> {
        let (Some(relationship), Some(name), Some(store)) = (&self.relationship, &self.node, &self.store)
        else {
            return Ok(Issuer::new(policy, key));
        };
        as_node(&Store::open(store)?, name, Some(key), |node| {
            if node.started().restart.branch == Branch::Reseed {
                out.note(&format!(
                    "node {name} has a new runtime; receivers hold its parcels back until `node attest`"
                ));
            }
            node.issuer(policy, relationship)
        })
    }
}
