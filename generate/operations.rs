//! Every operation that C, Python and Go have, one row each.
//!
//! A row is `verb(parameters) -> result = the Rust that does it;` in the types of `model.rs`. The C function
//! is `parabiont_OWNER_VERB`. Python's name is the verb. Go's is the verb too, followed by the owner unless it
//! is a method. `#[python = "name"]` and `#[go = "Name"]` give another; an empty one leaves the call to the
//! binding's own code. In Python, `@name` is a property, and `@*` a property for each field of the result.
//! In Go a home's methods take a context; `#[go_context = "read"]` lets it end the wait, and `"none"` omits it.
#![allow(non_local_definitions, reason = "a handle is declared where it is listed")]

use parabiont::interface::*;
use parabiont::*;
use serde_json::Value;

use crate::model::{Kind, *};
use crate::shapes::Shapes;

pub fn describe() -> Interface {
    let mut interface = Interface::default();
    without_the_store(&mut interface);
    with_the_store(&mut interface);

    // These cross through handles, structs and errors that are written by hand.
    let shapes = &mut interface.shapes;
    shapes.add_result::<Item>();
    shapes.add_result::<Packed>();
    shapes.add_result::<Rendering>();
    shapes.add_result::<Revocation>();
    shapes.add_result::<BatchResult>();
    shapes.add_result::<Closer>();
    shapes.add_option::<Tool>();
    interface
}

fn without_the_store(interface: &mut Interface) {
    handles! { interface, needs_store: false;
        /// What may travel, to whom and for how long: an axionorm/v0.1 policy.
        Policy,
        /// Items that are made from notes, and put up for review.
        Candidate,
        /// What gathers the items of a candidate, one by one.
        CandidateBuilder,
        /// An Ed25519 public key.
        PublicKey,
        /// An Ed25519 private key. It is wiped once it and all that was built from it are gone.
        PrivateKey,
        /// A sender, which filters and signs context under one policy.
        Issuer,
        /// What checks envelopes. It never changes. Keep one for long: it gets faster on the keys that it
        /// sees most.
        Verifier,
        VerifierBuilder,
        Capsule,
        Packed,
    }

    operations! { interface, needs_store: false;
        Library {
            /// Gives text back with each invisible character written as <U+001B>, for reviewers and terminals.
            visible(text: Text) -> Text = Ok(crate::visible(text).into_owned());
            /// Gives the JSON Schema of a kind of document, by default the capsule's.
            schema(kind: Key<Option<SchemaKind>>) -> Json<Value> = Ok(crate::schema(kind.unwrap_or(SchemaKind::Capsule)));
            /// Reads any signed object without a key. Nothing is checked, and the result says so.
            inspect(object: Document) -> Json<Inspection> = crate::inspect(object);
            /// Puts a fresh signed object into a delivery folder, whole or not at all.
            publish(object: Document, folder: Path, options: Options<PublishOptions>) -> Json<Notification> =
                crate::publish(object, folder, &options);
        }

        Candidate {
            /// Makes items of notes: Markdown, text, chat messages, a model's JSON or a delta file. Secrets are
            /// masked, and long texts are split to the policy's size. The items still need a review.
            #[python = "_from_notes"]
            #[go = "CandidateFromNotes"]
            from_notes(notes: Document, policy: Policy, options: Options<NotesOptions>) -> Candidate =
                Candidate::from_notes(notes, policy, &options);
            /// Makes items of a file of notes.
            #[python = "_from_file"]
            #[go = "CandidateFromFile"]
            from_file(file: Path, policy: Policy, options: Options<NotesOptions>) -> Candidate =
                Candidate::from_notes_file(file, policy, &options);
            /// Gives the items, and what was masked or left out.
            #[python = "@*"]
            describe(candidate: Candidate) -> Json<CandidateDescription> = Ok(CandidateDescription::from(&**candidate));
            /// Gives the document that approving and packing take.
            json(candidate: Candidate) -> Document = Ok(candidate.to_json());
            /// Gives the review that approves every item.
            approve_all(candidate: Candidate) -> Document = Ok(Review::approve_all(candidate).to_json());
        }

        CandidateBuilder {
            /// Makes an empty builder.
            #[python = ""]
            #[go = ""]
            new() -> CandidateBuilder = Ok(CandidateBuilder::default());
            /// Adds an item. `labels` has commas between them. Any of the first four may be empty, for an id by
            /// number, a fact, the topic notes and the policy's required labels.
            #[python = ""]
            #[go = ""]
            add(builder: CandidateBuilder, id: Text, kind: Text, topic: Text, labels: Text, text: Text) -> Nothing = {
                builder.add(id, kind, topic, labels, text);
                Ok(())
            };
            /// Checks, masks and splits the items, as for notes.
            #[python = ""]
            #[go = ""]
            build(builder: CandidateBuilder, policy: Policy) -> Candidate = builder.build(policy);
        }

        Review {
            /// Approves items of a candidate as they now stand, and gives the review that packing needs.
            #[go = "Approve"]
            approve(candidate: Document, ids: Key<Vec<String>>) -> Document =
                Ok(Review::approve(&Candidate::parse(candidate)?, ids)?.to_json());
        }

        Surface {
            /// Checks and splits a surface name.
            #[python = "_parse_surface"]
            parse(name: Text) -> Json<Surface> = Surface::parse(name);
            /// Checks and joins a surface name.
            #[python = "_build_surface"]
            build(parts: Options<SurfaceParts>) -> Json<Surface> = Surface::build(parts);
        }

        Policy {
            /// Reads a policy in YAML or JSON.
            parse(policy: Document) -> Policy = Policy::parse(policy);
            /// Reads a policy file.
            load(file: Path) -> Policy = Policy::load(file);
            /// Gives a commented policy in YAML, to be edited.
            starter(audience: Key<Name>, purpose: Key<Name>) -> FileText = Ok(Policy::starter(audience, purpose));
            /// Gives what a policy says of itself.
            #[python = "@*"]
            #[go = "describe"]
            describe(policy: Policy) -> Json<PolicyDescription> = Ok(PolicyDescription::from(&**policy));
            /// Gives the JSON Schema of a candidate with this policy's topics, kinds and limits, for the
            /// structured-output mode of a model.
            candidate_schema(policy: Policy) -> Json<Value> = Ok(policy.candidate_schema());
            /// Lists the items of a candidate that packing would withhold even if they were approved.
            objections(policy: Policy, candidate: Document) -> Json<Vec<Withheld>> =
                Ok(policy.objections(&Candidate::parse(candidate)?).into_iter().flatten().collect());
            /// Succeeds if the policy allows a tool call, and else refuses as "tool-denied".
            check_tool(policy: Policy, tool_call: Options<ToolCall>) -> Nothing = policy.check_tool(&tool_call);
            /// Says what packing would send and withhold, without a key.
            select(policy: Policy, candidate: Document, review: Document, options: Options<SelectOptions>) -> Json<SelectedIds> =
                Ok(policy.select(&Candidate::parse(candidate)?, &Review::parse(review)?, options.strict)?.into());
        }

        PublicKey {
            /// Reads SPKI PEM.
            parse(pem: Document) -> PublicKey = PublicKey::parse(pem);
            /// Reads a file of SPKI PEM.
            load(file: Path) -> PublicKey = PublicKey::load(file);
            /// Takes the 32 bytes of a public key.
            #[go = "PublicKeyFromRaw"]
            from_raw(key: Raw) -> PublicKey = PublicKey::from_raw(key);
            /// Gives the key as SPKI PEM.
            to_pem(key: PublicKey) -> FileText = Ok(key.to_pem());
            /// Gives the SHA-256 of the key, as 64 hex digits.
            #[python = "@fingerprint"]
            #[go = "fingerprint"]
            fingerprint(key: PublicKey) -> Text = Ok(key.fingerprint().to_string());
            /// Checks, offline, that the receiver with this key signed a receipt.
            verify_receipt(key: PublicKey, receipt: Document) -> Json<Receipt> = Receipt::verify(receipt, key);
        }

        PrivateKey {
            /// Makes a new key from the system's random source.
            generate() -> PrivateKey = PrivateKey::generate();
            /// Reads PKCS#8 PEM.
            parse(pem: Document) -> PrivateKey = PrivateKey::parse(pem);
            /// Reads a file of PKCS#8 PEM. The secret stays in the library's memory.
            load(file: Path) -> PrivateKey = PrivateKey::load(file);
            /// Takes a 32-byte seed, or 64 bytes: the seed and then its public key.
            #[go = "PrivateKeyFromRaw"]
            from_raw(key: Raw) -> PrivateKey = PrivateKey::from_raw(key);
            /// Gives the public half.
            public_key(key: PrivateKey) -> PublicKey = Ok(key.public_key());
            /// Gives the secret as PKCS#8 PEM. The library wipes its own copy, and cannot wipe any other.
            to_pem(key: PrivateKey) -> FileText = Ok(key.to_pem());
            /// Writes issuer.pem and issuer.pub.pem into a folder, with mode 0600, never overwriting.
            save(key: PrivateKey, folder: Path) -> Json<KeyFiles> = key.save(folder);
        }

        Issuer {
            /// Makes an issuer that signs with `key`.
            #[python = "__init__"]
            new(policy: Policy, key: PrivateKey) -> Issuer = Ok(Issuer::new(policy, key));
            /// Signs the items of a candidate that both the review and the policy let through. After a
            /// failure, the error lists what was withheld.
            pack(issuer: Issuer, candidate: Document, review: Document, options: Options<PackOptions>) -> Packed =
                issuer.pack(&Candidate::parse(candidate)?, &Review::parse(review)?, &options);
            /// Seals a manifest around an envelope that this issuer packed.
            parcel(issuer: Issuer, envelope: Document, options: Options<ParcelOptions>) -> Json<Sealed> =
                issuer.parcel(envelope, &options);
            /// Puts the items of an envelope or parcel on a new lease. This never undoes an update.
            renew(issuer: Issuer, previous: Document, options: Options<RenewOptions>) -> Json<Sealed> =
                issuer.renew(previous, &options);
            /// Gives the signed notice that closes the whole line of an envelope or parcel.
            notice(issuer: Issuer, object: Document, options: Options<NoticeOptions>) -> Document =
                issuer.notice_with(object, &options);
        }

        Verifier {
            /// Makes a verifier of one policy and one key. For more, use a builder.
            #[python = ""]
            new(policy: Policy, key: PublicKey) -> Verifier = Ok(Verifier::new(policy, key));
            /// Checks an envelope or parcel: signature, time and policy. Revocations are a receiver's business.
            #[python = ""]
            verify(verifier: Verifier, envelope: Document) -> Capsule = verifier.verify(envelope);
            /// Checks an envelope or parcel at the time `now`.
            #[python = ""]
            verify_at(verifier: Verifier, envelope: Document, now: Time) -> Capsule = verifier.verify_at(envelope, now);
        }

        VerifierBuilder {
            /// Makes an empty builder.
            #[python = "__init__"]
            #[go = "newVerifierBuilder"]
            new() -> VerifierBuilder = Ok(Verifier::builder());
            /// Adds a policy for every issuer that has none of its own. A capsule is judged by the one whose
            /// digest it names.
            policy(builder: VerifierBuilder, policy: Policy) -> Nothing = builder.change(|it| it.policy(policy));
            /// Gives one issuer, by its name or its key's fingerprint, a policy of its own. That issuer may then
            /// sign only under its own policies.
            issuer_policy(builder: VerifierBuilder, name: Text, policy: Policy) -> Nothing =
                issuer_name(name).and_then(|name| builder.change(|it| it.issuer_policy(name, policy)));
            /// Trusts a key as an issuer of its own, known by its fingerprint.
            key(builder: VerifierBuilder, key: PublicKey) -> Nothing = builder.change(|it| it.key(key));
            /// Trusts a key under a name. Several keys under one name are one issuer, which gives rotation.
            issuer(builder: VerifierBuilder, name: Text, key: PublicKey) -> Nothing =
                issuer_name(name).and_then(|name| builder.change(|it| it.issuer(name, key)));
            /// Lets the sender's clock run this many seconds ahead. It never lengthens a lease.
            leeway(builder: VerifierBuilder, leeway: Seconds) -> Nothing = builder.change(|it| it.leeway(leeway));
            /// Fixes the clock, for the verifier and for any receiver made from it.
            clock(builder: VerifierBuilder, clock: Time) -> Nothing = builder.change(|it| it.clock(clock));
            /// Builds a verifier, which needs at least one policy and 1 to 256 keys.
            build(builder: VerifierBuilder) -> Verifier = builder.lock().build();
        }

        Capsule {
            /// Gives the policy that the capsule was verified under.
            #[python = ""]
            policy(capsule: Capsule) -> Policy = Ok(capsule.policy().clone());
        }
    }
}

fn with_the_store(interface: &mut Interface) {
    handles! { interface, needs_store: true;
        /// One agent's folder, from which it shares notes and reads what its peers have shared. Threads and
        /// processes can use one at once.
        Home,
        /// A receiver's memory: bonds, closures and a hash-linked history. Processes can share one. Whatever a
        /// call has returned as done is on disk.
        Store,
        /// What accepts signed objects into a store, and reads bonds back out.
        Receiver,
        /// A capsule, and the recorded decision to hand it to a model.
        Handover,
        /// What receives from one folder again and again, and reports what is new.
        Watcher,
        /// One run of a named node. One process holds a name at a time. Only closing it ends a run gracefully;
        /// after anything else, the next start reseeds.
        Node,
        Decision,
    }

    operations! { interface, needs_store: true;
        Library {
            /// Checks an exported history without its store, and that it passes through `head`.
            verify_export(path: Key<FilePath>, head: Key<Option<Head>>) -> Json<CleanHistory> = verify_export_file(path, head);
            /// Says what this build records, keeps apart and leaves out.
            #[go = "ReadCapabilities"]
            capabilities() -> Json<Capabilities> = Ok(crate::capabilities());
        }

        Home {
            /// Makes a home in a new or empty folder. Doing it again changes nothing.
            init(folder: Path, options: Options<InitOptions>) -> Home = Home::init(folder, &options);
            /// Opens a home.
            open(folder: Path) -> Home = Home::open(folder);
            /// Gives another handle of the same home, whose clock is fixed. It is meant for tests.
            #[go_context = "none"]
            at(home: Home, now: Time) -> Home = Ok(home.at(now));
            /// Gives its id, its name and its folder.
            #[python = "@*"]
            #[go_context = "none"]
            describe(home: Home) -> Json<HomeDescription> = Ok(HomeDescription::from(&**home));

            /// Makes a peer of the home whose card.json this is.
            trust(home: Home, card_file: Path, options: Options<TrustOptions>) -> Json<PeerStatus> = home.trust(card_file, &options);
            /// Makes a peer of a home, given what is in its card.json.
            trust_card(home: Home, card: Document, options: Options<TrustOptions>) -> Json<PeerStatus> = home.trust_card(card, &options);
            /// Makes a peer of a receiver that runs the Python reference. It needs a name and a URL, and its key
            /// if it also sends. It cannot take a withdrawal or an update.
            trust_reference(home: Home, policy: Policy, key: Option<PublicKey>, options: Options<TrustOptions>) -> Json<PeerStatus> =
                home.trust_reference(policy, key, &options);
            /// Erases what a peer has shared here, takes no more from it, and withdraws what was shared with it.
            untrust(home: Home, peer: Key<String>) -> Json<Vec<ShareStatus>> = home.untrust(&peer);
            /// Replaces its key, and gives the new fingerprint. Each peer must then trust its card again.
            rotate_key(home: Home) -> Text = home.rotate_key().map(|fingerprint| fingerprint.to_string());

            /// Makes a draft of a file of notes, with its secrets masked. Nothing is sent until it is approved.
            #[python = "_propose_file"]
            propose(home: Home, file: Path, options: Options<ShareOptions>) -> Json<Draft> = home.propose(file, &options);
            /// Makes a draft of the notes themselves, which need a name.
            #[python = "_propose_notes"]
            propose_notes(home: Home, notes: Document, options: Options<ShareOptions>) -> Json<Draft> = home.propose_notes(notes, &options);
            /// Gives the drafts that wait for approval.
            #[go_context = "read"]
            drafts(home: Home) -> Json<Vec<Draft>> = home.drafts();
            /// Sends these items of a draft, in place of all that its share had. With none, it withdraws the share.
            #[python = "_approve"]
            approve(home: Home, draft_id: Key<String>, ids: Key<Vec<ItemId>>) -> Json<Vec<ShareStatus>> = home.approve(&draft_id, &ids);
            /// Sends every item of a draft.
            approve_all(home: Home, draft_id: Key<String>) -> Json<Vec<ShareStatus>> = home.approve_all(&draft_id);
            /// Stops a share, erases it here, and tells each peer that has it, or only `to`. It fails as
            /// "undelivered" until each has been told or its copy has lapsed.
            withdraw(home: Home, name: Key<String>, to: Key<Option<String>>) -> Json<Vec<ShareStatus>> = home.withdraw(&name, to.as_deref());

            /// Takes the inbox, renews what is due, delivers what waits, and erases what has ended.
            sync(home: Home) -> Json<Synced> = home.sync();
            /// Takes the inbox, and gives every live share as one block. Call it before each model call.
            #[go_context = "read"]
            #[python = "_context"]
            context(home: Home, options: Options<ContextOptions>) -> Json<LiveContext> = home.context(&options);
            /// Gives that block alone.
            #[python = ""]
            #[go = ""]
            context_text(home: Home, options: Options<ContextOptions>) -> Text = home.context(&options).map(|context| context.text);
            /// Says what it has shared, holds, waits for and has refused.
            #[go_context = "read"]
            status(home: Home, options: Options<StatusOptions>) -> Json<Status> = home.status(&options);

            /// Gives what waits for the peers that have a URL. Carry each there, and say how it went.
            #[go_context = "read"]
            outgoing(home: Home) -> Json<Vec<Outgoing>> = home.outgoing();
            /// Records that one of those has been taken or, with a `problem`, why it has not.
            delivered(home: Home, id: Key<String>, problem: Key<Option<String>>) -> Nothing = home.delivered(&id, problem.as_deref());
            /// Takes what a peer has sent by another way than the inbox.
            accept(home: Home, object: Document) -> Decision = home.accept(object);
            /// Gives its store, for history, backups and revoking a key.
            #[go_context = "none"]
            store(home: Home) -> Store = Ok(home.store().clone());
            /// Gives its policy, as policy.yaml has it now.
            #[go_context = "read"]
            policy(home: Home) -> Policy = home.policy();
            /// Takes the inbox, and gives a receiver that trusts its present peers.
            #[go_context = "read"]
            receiver(home: Home) -> Receiver = home.receiver();
        }

        Store {
            /// Opens the store at a path or on PostgreSQL. Where there is none it fails as absent, so that a
            /// mistyped path cannot swallow a revocation, unless `create` is true.
            #[go = "openStore"]
            open(location: Path, create: Bool) -> Store = if create { Store::create(location) } else { Store::open(location) };
            /// Gives a store that is opened at its first use, and made only by a node's start or by the arrival of
            /// a valid capsule that starts a line.
            on_demand(location: Path) -> Store = Store::on_demand(location);
            /// Gives another handle of the same store, whose clock is fixed. A receiver goes by its verifier's.
            at(store: Store, now: Time) -> Store = Ok(store.at(now));

            /// Lists bonds in the order of their acceptance.
            bonds(store: Store, query: Options<BondQuery>) -> Json<Page<Bond>> = store.bonds(&query);
            /// Gives the live bond that was accepted last, among those of the query's issuer and purpose.
            newest(store: Store, query: Options<BondQuery>) -> Json<Bond> = store.newest(&query);
            /// Closes every bond that a key has signed or ever will, and erases their text.
            #[python_positional = "fingerprint"]
            #[go = "RevokeKeys"]
            revoke_key(store: Store, options: Options<RevokeKeyOptions>) -> Json<KeyRevocation> = store.revoke_key(options);
            /// Revokes every bond that a database of the Python reference has revoked.
            import_revocations(store: Store, file: Key<FilePath>) -> Json<Imported> = store.import_revocations(file);
            /// Erases the text of expired and closed bonds.
            #[go = "PruneWith"]
            prune(store: Store, options: Options<PruneOptions>) -> Json<Pruned> = store.prune_with(&options);
            /// Removes expired objects and week-old junk from a delivery folder's refused/.
            #[python = "_prune_folder"]
            #[go = "PruneFolderWith"]
            prune_folder(store: Store, folder: Key<FilePath>, options: Options<PruneOptions>) -> Json<Cleared> =
                Ok(Cleared { removed: store.prune_folder_with(folder, &options)? });

            /// Lists the timeline, oldest first.
            history(store: Store, query: Options<HistoryQuery>) -> Json<Page<Entry>> = store.history(&query);
            /// Checks the whole history, and that it passes through a head kept elsewhere. Damage is unknown, with
            /// the detail first_bad.
            verify_history(store: Store, head: Key<Option<Head>>) -> Json<CleanHistory> = store.verify_history(head);
            /// Writes the history to a new file as JSON Lines.
            export_history(store: Store, to: Key<FilePath>) -> Json<CleanHistory> = store.export_history_to(to);
            /// Lists the refusals that are outside the history: those of objects that no trusted key signed, and
            /// repeats.
            refusals(store: Store, query: Options<PageQuery>) -> Json<Refusals> = store.refusals(&query);

            /// Looks a decision up.
            decision(store: Store, decision_ref: Key<String>) -> Json<DecisionStatus> = store.decision(&decision_ref);
            /// Records what came of a hand-over that was left unresolved.
            record_outcome(store: Store, decision_ref: Key<String>, outcome: Key<Outcome>) -> Json<DecisionStatus> =
                store.record_outcome(&decision_ref, outcome);
            /// Attaches an outside minter's Ed25519 signature of a decision's statement as its receipt.
            attach_receipt(store: Store, decision_ref: Key<String>, minter: PublicKey, signature: Key<Signature>) -> Json<DecisionStatus> =
                store.attach_receipt(&decision_ref, minter, signature);
            /// Records that a minter refused to make a receipt. Give `owner` only if the refusal names it.
            refuse_receipt(store: Store, decision_ref: Key<String>, reason: Key<String>, owner: Key<Option<String>>) -> Json<DecisionStatus> =
                store.refuse_receipt(&decision_ref, &reason, owner.as_deref());

            /// Lists the questions that wait for an answer.
            questions(store: Store, query: Options<QuestionQuery>) -> Json<Page<Question>> = store.questions(&query);
            /// Records whether the channel to whoever should answer a question responded. Silence escalates it.
            report_probe(store: Store, decision_ref: Key<String>, channel: Key<String>, answered: Key<bool>) -> Json<Question> =
                store.report_probe(&decision_ref, &channel, answered);
            /// Publishes to every folder that a handoff has taken the object's line to.
            publish(store: Store, object: Document, folder: Path, options: Options<PublishOptions>) -> Json<Vec<Notification>> =
                store.publish(object, folder, &options);
            /// Opens a handoff window on the first call. On a call after it has lapsed, moves the object if it is
            /// still unclaimed.
            hand_off(store: Store, options: Options<HandoffOptions>) -> Json<Handoff> = store.hand_off(&options);

            /// Lists relationships.
            relationships(store: Store, query: Options<PageQuery>) -> Json<Page<Relationship>> = store.relationships(&query);
            /// Ends a relationship and its bonds from this side alone, with no key.
            abandon_relationship(store: Store, relationship_id: Key<RelationshipId>) -> Json<Relationship> =
                store.abandon_relationship(&relationship_id);
            /// Takes bare envelopes again from an issuer that a relationship made parcel-only.
            allow_envelopes(store: Store, issuer: Key<IssuerName>) -> Nothing = store.allow_envelopes(&issuer);

            /// Writes a checked copy to a new SQLite file while the store is in use.
            backup(store: Store, to: Key<FilePath>) -> Json<CleanHistory> = store.backup(to);
            /// Rebuilds the store at `location` from this one, its backup, undoing none of its closures.
            #[go = "RestoreWith"]
            restore_to(store: Store, location: Key<FilePath>, options: Options<RestoreOptions>) -> Json<Restored> =
                store.restore_with(location, &options);
            /// Retires this store and moves it, history intact, to a location that has none. Calling it again
            /// finishes a move that was broken off.
            move_to(store: Store, location: Key<FilePath>) -> Json<CleanHistory> = store.move_to(location);
            /// Puts the store back into service after a move that was broken off.
            undo_move(store: Store) -> Json<CleanHistory> = store.undo_move();
        }

        Receiver {
            /// Makes a receiver that goes by the verifier's keys, policies and clock. With an `identity`, its own
            /// account key, it signs receipts and can relate.
            #[python = "__init__"]
            #[go = "newReceiver"]
            new(verifier: Verifier, store: Store, identity: Option<PrivateKey>, options: Options<ReceiverOptions>) -> Receiver =
                Ok(options.receiver(verifier, store, identity));
            /// Gives its store, which goes by the verifier's clock.
            #[go_context = "none"]
            store(receiver: Receiver) -> Store = Ok(receiver.store().clone());
            /// Makes the receiver that the flags of `parabiont accept` describe.
            #[python = "_from_flags"]
            #[go = ""]
            from_flags(flags: Options<ReceiverFlags>) -> Receiver = Ok(flags.open(read_file, |location| location, Store::clone)?.receiver);
            /// Verifies any signed object and records it; an envelope or parcel becomes a bond. Only the reason
            /// "replay" means that it had arrived before.
            accept(receiver: Receiver, object: Document, options: Options<AcceptOptions>) -> Decision =
                receiver.accept_announced(object, &options);
            /// Checks that a bond is not closed, and verifies it under the present clock, keys and policy. With
            /// `latest`, any id of a line gives its current capsule. It writes nothing.
            #[go = "read"]
            read(receiver: Receiver, bond_id: Text, latest: Bool) -> Capsule =
                BondId::typed(bond_id).and_then(|id| if latest { receiver.read_latest(&id) } else { receiver.read(&id) });
            /// Reads a bond, and records the decision to hand it to a model. Conclude the result afterwards.
            #[python = "_begin_hand_over"]
            #[go = "beginHandOver"]
            begin_hand_over(receiver: Receiver, options: Options<HandOverOptions>) -> Handover = receiver.hand_over(&options);
            /// Decides the files of a delivery folder. Nothing that could still be accepted is destroyed.
            #[python = "_receive"]
            receive(receiver: Receiver, folder: Path, options: Options<ReceiveOptions>) -> Json<Page<Handled>> =
                receiver.receive(folder, &options);
            /// Begins to watch a delivery folder, starting with the files that are there already.
            #[python = "_watch"]
            #[go = "watch"]
            watch(receiver: Receiver, folder: Path) -> Watcher = Ok(receiver.watch(folder));
            /// Answers an open question. A yes runs all of accept again, and a no gives no decision.
            answer(receiver: Receiver, decision_ref: Key<String>, yes: Key<bool>) -> Json<Option<Decision>> =
                receiver.answer(&decision_ref, yes);
            /// Gives the signed offer of a relationship to a trusted peer. Each surface is "PURPOSE.AUDIENCE".
            offer(receiver: Receiver, peer: PublicKey, surfaces: Key<Vec<Scope>>) -> Document = receiver.offer(peer, &surfaces);
            /// Agrees to a peer's offer or ending, records that, and gives the object for the peer to accept.
            countersign(receiver: Receiver, object: Document) -> Document = receiver.countersign(object);
            /// Ends a relationship and its bonds at once, and gives the signed ending for the peer to accept or
            /// countersign.
            end_relationship(receiver: Receiver, relationship_id: Key<RelationshipId>) -> Document =
                receiver.end_relationship(&relationship_id);
        }

        Handover {
            /// Gives the context.
            #[python = "_capsule"]
            capsule(handover: Handover) -> Capsule = Ok(handover.capsule.clone());
            /// Gives the decision's reference in the history.
            #[python = "_decision_ref"]
            decision_ref(handover: Handover) -> Text = Ok(handover.decision_ref.clone());
            /// Records what came of it. The first outcome counts, and a later call only tries again to record that.
            #[python = "_conclude"]
            conclude(handover: Handover, outcome: Key<Outcome>) -> Nothing = handover.conclude(outcome);
        }

        Watcher {
            /// Decides the next files, and waits up to `wait_ms` if there are none. Call it in a loop. A file that
            /// stays is reported again only when its reason changes.
            poll(watcher: Watcher, wait_ms: Key<u64>) -> Json<Vec<Handled>> = watcher.poll(Duration::from_millis(wait_ms));
        }

        Node {
            /// Says what a start would choose now, and uses nothing up.
            plan(store: Store, name: Key<Name>, identity: Option<PrivateKey>) -> Json<Restart> = Node::plan(store, &name, identity);
            /// Takes the name, chooses between resume and reseed, and records the choice. `identity` is the account
            /// key, if there is one.
            start(store: Store, name: Key<Name>, identity: Option<PrivateKey>) -> Node = Node::start(store, &name, identity);
            /// Gives the receipt of this run's start.
            #[python = "@started"]
            #[go = "started"]
            started(node: Node) -> Json<Start> = Ok(node.started().clone());
            /// Attests this runtime for every surviving relationship, with no handshake.
            #[python_positional = "seconds"]
            attest(node: Node, options: Options<AttestOptions>) -> Json<Reattestation> = node.attest(options.seconds);
            /// Gives an issuer that packs with the account key, and seals its parcels as this runtime.
            issuer(node: Node, policy: Policy, relationship_id: Key<RelationshipId>) -> Issuer = node.issuer(policy, &relationship_id);
            /// Records a graceful close and gives up the name. If that fails, the node stays open. Doing it again is
            /// harmless.
            #[python = "_close"]
            #[go = ""]
            close(node: Node) -> Nothing = node.close();
        }
    }
}
