//! Every other call that users make, through each interface. These have no targets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::rc::Rc;

use serde_json::json;

use crate::claims::{LARGE, SMALL, Size};
use crate::probe::{finish, load_verifier, parabiont};
use crate::prose::Text;
use crate::race::{Pace, prepared};
use crate::report::{Table, count, row, time};
use crate::scene::{self, Scene, public_key, signing_key};
use crate::worker::{Call, Language, Worker};
use crate::{Result, Run, abi};

/// What a row's calls are made on.
#[derive(Clone, Copy)]
enum Input {
    Nothing,
    Envelope,
    Parcel,
    Candidate,
    Reviewed,
    EnvelopeAndFolder,
    EnvelopeAndStore,
    ParcelAndStore,
    Bond,
    Store,
    StoreAndNewFile,
    ExpiredStore,
    RelatedStore,
}

/// Its title, the operation's name in every worker, its input, and its command. In a command, `F0` and `W0`
/// are the call's first file and word, `W*` is all its words, and `TRUST` and `SIGN` are the policy and a key.
type Row = (&'static str, &'static str, Input, &'static str);

const ON_ENVELOPES: [Row; 15] = [
    ("Verify", "verify", Input::Envelope, "verify F0 TRUST"),
    ("Verify a parcel", "verify", Input::Parcel, "verify F0 TRUST"),
    ("Verify and render", "render", Input::Envelope, "verify F0 TRUST --render"),
    ("Inspect", "inspect", Input::Envelope, "inspect F0"),
    ("Review", "review", Input::Candidate, "review F0 --approve W*"),
    ("Pack", "pack", Input::Reviewed, "pack --candidate F0 --review F1 SIGN"),
    ("Make a parcel", "parcel", Input::Envelope, "parcel F0 SIGN"),
    ("Renew", "renew", Input::Envelope, "renew F0 SIGN"),
    ("Make a notice", "notice", Input::Envelope, "notice F0 SIGN"),
    ("Publish", "publish", Input::EnvelopeAndFolder, "publish F0 --to W0"),
    ("Accept", "accept", Input::EnvelopeAndStore, "accept F0 --store W0 TRUST"),
    ("Accept a parcel", "accept", Input::ParcelAndStore, "accept F0 --store W0 TRUST"),
    ("Read", "read", Input::Bond, "read W1 --store W0 TRUST"),
    ("Hand over, with its outcome", "hand-over", Input::Bond, "read W1 --store W0 TRUST --hand-to bench"),
    ("Revoke", "revoke", Input::Bond, "revoke W1 --store W0"),
];

const ON_STORES: [Row; 7] = [
    ("List 100 bonds", "list", Input::Store, "list --store W0 --limit 100"),
    ("Find the newest bond", "newest", Input::Store, "list --store W0 --newest"),
    ("Show 100 records", "history", Input::Store, "history show --store W0 --limit 100"),
    ("Verify the history", "verify-history", Input::Store, "history verify --store W0"),
    ("Export the history", "export-history", Input::StoreAndNewFile, "history export --store W0"),
    ("Back up", "backup", Input::StoreAndNewFile, "backup W1 --store W0"),
    ("Open, and prune every bond", "prune", Input::ExpiredStore, "prune --store W0 --now W1"),
];

const SIZELESS: [Row; 2] = [
    (
        "Load a policy and key (the command: `policy digest`)",
        "start-up",
        Input::Nothing,
        "policy digest POLICY",
    ),
    (
        "Start a node, attest, close",
        "attest",
        Input::RelatedStore,
        "node attest bench --store W0 IDENTITY --json",
    ),
];

struct Bench {
    scene: Scene,
    verifier: abi::Verifier,
    issuer: abi::Issuer,
    identity: abi::PrivateKey,
    /// Stores stay open, as they do in a long-lived process.
    open: RefCell<HashMap<String, Rc<(abi::Store, abi::Receiver)>>>,
}

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let workers = [Worker::start(Language::Python, &scene)?, Worker::start(Language::Go, &scene)?];
    let (verifier, issuer, identity) = (scene.verifier()?, scene.issuer()?, scene.private_key()?);
    let bench = Bench { scene, verifier, issuer, identity, open: RefCell::default() };
    let mut table = Table::new(
        "The time of one call, on mixed text. The command line's is that of the whole process.",
        "Operation|On|C|Python|Go|Command line",
    );
    let pace = Pace { budget: run.pace.budget / 3, ..run.pace };
    let mut add = |row: Row, on: String, size, calls, store: &str| {
        let (title, operation, input, command) = row;
        let prepare = |_| bench.prepare(input, size, store).expect("the input can be made");
        let loaded = |number| {
            let call = prepare(number);
            (call.files.iter().map(|file| fs::read(file).expect("it was just written")).collect(), call.words)
        };
        let mut process = prepared(prepare, |call| bench.command(command, call));
        let times = pace.race(
            calls,
            [
                prepared(loaded, |(files, words): &(Vec<_>, Vec<_>)| bench.call(operation, files, words)),
                workers[0].prepared(operation, 1, prepare),
                workers[1].prepared(operation, 1, prepare),
                // One process is turn enough.
                Box::new(|numbers| process(numbers.start..numbers.start + 1) * numbers.len() as u32),
            ],
        );
        table.add([row![title, on], times.map(time).into()].concat());
    };

    let related = bench.related_store()?;
    for row in SIZELESS {
        add(row, "-".into(), SMALL, 10, &related);
    }
    let store = bench.scene.unused_path();
    bench.opened(&store)?;
    for row in ON_ENVELOPES {
        add(row, "small".into(), SMALL, 20, &store);
        add(row, "large".into(), LARGE, 2, &store);
    }
    let filled = |bonds| -> Result<_> {
        let store = bench.scene.unused_path();
        bench.scene.fill(&scene::receiver(&bench.verifier, &store)?.1, bonds, SMALL, Text::Mixed)?;
        // Copies are made of a twin that nobody has open: closing a file drops this process's locks on it.
        scene::expired_store(&format!("{store}.twin"), bonds)?;
        Ok((bonds, store))
    };
    let stores = [filled(100)?, filled(if run.quick { 500 } else { 5000 })?];
    for row in ON_STORES {
        for (bonds, store) in &stores {
            add(row, format!("{} bonds", count(*bonds)), SMALL, 1, store);
        }
    }
    table.print();
    Ok(())
}

impl Bench {
    fn opened(&self, store: &str) -> Result<Rc<(abi::Store, abi::Receiver)>> {
        let mut open = self.open.borrow_mut();
        if !open.contains_key(store) {
            open.insert(store.into(), Rc::new(scene::receiver(&self.verifier, store)?));
        }
        Ok(open[store].clone())
    }

    /// A store in which the scene's key has a relationship with another account.
    fn related_store(&self) -> Result<String> {
        let (peer, path) = (signing_key(1), self.scene.unused_path());
        let keys = [public_key(&self.scene.key)?, public_key(&peer)?];
        let verifier = abi::Verifier::of(&self.scene.policy, &keys)?;
        let side = |path: &str, key| abi::receiver_new(&verifier, &abi::store_open(path, true)?, key, "");
        let peer = abi::private_key_from_raw(peer.as_bytes())?;
        let (ours, theirs) = (side(&path, &self.identity)?, side(&self.scene.unused_path(), &peer)?);
        let offer = abi::receiver_offer(&ours, &keys[1], r#"{"surfaces": ["release-work.build-agent"]}"#)?;
        ours.accept(abi::receiver_countersign(&theirs, offer.bytes())?.bytes())?;
        Ok(path)
    }

    fn prepare(&self, input: Input, size: Size, store: &str) -> Result<Call> {
        let scene = &self.scene;
        let claims = scene.claims(size, Text::Mixed);
        let envelope = || row![scene.file(scene.sign(&claims))];
        let parcel = || -> Result<_> {
            let sealed = abi::issuer_parcel(&self.issuer, scene.sign(&claims), "")?.json();
            Ok(row![scene.file(sealed["parcel"].as_str().ok_or("no parcel")?)])
        };
        let (files, words) = match input {
            Input::Nothing => (vec![], vec![]),
            Input::Envelope => (envelope(), vec![]),
            Input::Parcel => (parcel()?, vec![]),
            Input::Candidate => (
                row![scene.file(claims.candidate())],
                claims.item_ids().into_iter().map(String::from).collect(),
            ),
            Input::Reviewed => (scene.reviewed(&claims).map(|content| scene.file(content)).into(), vec![]),
            Input::EnvelopeAndFolder => {
                fs::create_dir_all(scene.path("inbox"))?;
                (envelope(), row![scene.path("inbox")])
            }
            Input::EnvelopeAndStore => (envelope(), row![store]),
            Input::ParcelAndStore => (parcel()?, row![store]),
            Input::Bond => {
                self.opened(store)?.1.accept(scene.sign(&claims))?;
                (vec![], row![store, claims.bond_id])
            }
            Input::Store | Input::RelatedStore => (vec![], row![store]),
            Input::StoreAndNewFile => (vec![], row![store, scene.unused_path()]),
            Input::ExpiredStore => {
                let copy = scene.unused_path();
                fs::copy(format!("{store}.twin"), &copy)?;
                fs::File::open(&copy)?.sync_all()?;
                (vec![], row![copy, scene::now()])
            }
        };
        Ok(Call { files, words })
    }

    /// The operation through the C ABI. Results stay as the JSON that C gets.
    fn call(&self, operation: &str, files: &[Vec<u8>], words: &[String]) -> Result<()> {
        let opened = || self.opened(&words[0]);
        let to = || json!({"to": words[1]}).to_string();
        match operation {
            "start-up" => drop(load_verifier(&self.scene.path(""))?),
            "verify" => self.verifier.verify(&files[0])?,
            "render" => drop(abi::verifier_verify(&self.verifier, &files[0])?.render()?),
            "inspect" => drop(abi::inspect(&files[0])?),
            "review" => drop(abi::review_approve(&files[0], json!({"ids": words}).to_string())?),
            "pack" => self.issuer.pack(&files[0], &files[1])?,
            "parcel" => drop(abi::issuer_parcel(&self.issuer, &files[0], "")?),
            "renew" => drop(abi::issuer_renew(&self.issuer, &files[0], "")?),
            "notice" => drop(abi::issuer_notice(&self.issuer, &files[0], "")?),
            "publish" => drop(abi::publish(&files[0], &words[0], "")?),
            "accept" => opened()?.1.accept(&files[0])?,
            "read" => opened()?.1.read(&words[1])?,
            "hand-over" => {
                let (store, receiver) = &*opened()?;
                let decision_ref = receiver.hand_over(&json!({"bond_id": words[1]}).to_string())?;
                let outcome =
                    json!({"decision_ref": str::from_utf8(decision_ref.bytes())?, "outcome": "executed"});
                abi::store_record_outcome(store, outcome.to_string())?;
            }
            "revoke" => opened()?.0.revoke(&words[1])?,
            "list" => drop(abi::store_bonds(&opened()?.0, "")?),
            "newest" => drop(abi::store_newest(&opened()?.0, "")?),
            "history" => drop(abi::store_history(&opened()?.0, "")?),
            "verify-history" => drop(abi::store_verify_history(&opened()?.0, "")?),
            "export-history" => drop(abi::store_export_history(&opened()?.0, to())?),
            "backup" => drop(abi::store_backup(&opened()?.0, to())?),
            "prune" => {
                let later = abi::store_at(&abi::store_open(&words[0], false)?, words[1].parse()?)?;
                abi::store_prune(&later, "")?;
            }
            "attest" => {
                let node = abi::node_start(&opened()?.0, &self.identity, r#"{"name": "bench"}"#)?;
                abi::node_attest(&node, "")?;
                node.close()?;
            }
            _ => return Err("no such operation".into()),
        }
        Ok(())
    }

    fn command(&self, template: &str, call: &Call) -> Result<()> {
        let (policy, key) = (self.scene.path("policy.yaml"), self.scene.path("issuer.pem"));
        let arguments = template.split(' ').flat_map(|word| match word {
            "F0" => row![call.files[0]],
            "F1" => row![call.files[1]],
            "W0" => row![call.words[0]],
            "W1" => row![call.words[1]],
            "W*" => call.words.clone(),
            "TRUST" => self.scene.trust().into(),
            "SIGN" => row!["--policy", policy, "--private-key", key],
            "IDENTITY" => row!["--identity", key],
            "POLICY" => row![policy],
            _ => row![word],
        });
        // Inspecting checks nothing, so it exits as unknown.
        finish(&mut parabiont(arguments), if template.starts_with("inspect") { 4 } else { 0 })
    }
}
