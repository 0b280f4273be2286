//! One PostgreSQL store under 1 to 16 clients, beside a bare synced insert on the same server.

use postgres::{Client, NoTls};

use super::store::BATCH;
use crate::claims::TYPICAL;
use crate::prose::TEXTS;
use crate::race::{Pace, in_parallel};
use crate::report::{Table, figure, row, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, Skip, abi};

pub fn run(run: &mut Run) -> Result<()> {
    if abi::parabiont_features() & abi::FEATURE_POSTGRES == 0 {
        return Err(Skip("the library was built without the feature `postgres`".into()).into());
    }
    let url = std::env::var("PARABIONT_TEST_POSTGRES").map_err(|_| Skip("there is no server".into()))?;
    let mut admin = Client::connect(&url, NoTls)?;
    for setting in ["fsync", "synchronous_commit"] {
        if admin.query_one("SELECT current_setting($1)", &[&setting])?.get::<_, &str>(0) == "off" {
            return Err(format!("the server has {setting} off, so no commit would be durable").into());
        }
    }
    let name = format!("bench_{}", std::process::id());
    admin.batch_execute(&format!(
        "CREATE TABLE {name} (seq BIGSERIAL PRIMARY KEY, envelope BYTEA NOT NULL)"
    ))?;
    // Compressing the envelope would slow the bare insert down, and flatter the library.
    admin.batch_execute(&format!("ALTER TABLE {name} ALTER envelope SET STORAGE EXTERNAL"))?;
    let location = format!("{url}{}store={name}", if url.contains('?') { '&' } else { '?' });

    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    let fresh = || scene.envelope(TYPICAL, TEXTS[fastrand::usize(..2)]);
    let bond_ids = scene.fill(&scene::receiver(&verifier, &location)?.1, 300, TYPICAL, TEXTS[1])?;
    let mut table = Table::new(
        "Typical envelopes a second, on loopback. Each client is a thread with its own connection, and they \
         share the machine with the server. Bare inserts share their flushes; inserts in turn take one lock, as \
         the writers of one history must.",
        "Clients|Bare inserts|Inserts in turn|Accepts|Time over a bare insert|Over one in turn|In batches of 100|Speed-up|Reads",
    );
    let (counts, a_round): (&[usize], usize) =
        if run.quick { (&[1, 2], 50) } else { (&[1, 2, 4, 8, 16], 320) };
    for &clients in counts {
        let receivers = (0..clients).map(|_| Ok(scene::receiver(&verifier, &location)?.1));
        let receivers = receivers.collect::<Result<Vec<_>>>()?;
        let inserting = |source: &str| -> Result<_> {
            let connect = |_| -> Result<_> {
                let mut client = Client::connect(&url, NoTls)?;
                let insert = client.prepare(&format!("INSERT INTO {name} (envelope) {source}"))?;
                Ok((client, insert))
            };
            let connections = (0..clients).map(connect).collect::<Result<Vec<_>>>()?;
            Ok(in_parallel(connections, fresh, |(client, insert), it| {
                client.execute(&*insert, &[&it.as_bytes()])
            }))
        };
        let batch = || (0..BATCH).map(|_| fresh()).collect::<Vec<_>>();
        let mut batches = in_parallel(&receivers, batch, |receiver, all| receiver.accept_batch(all));
        let any_bond = || &bond_ids[fastrand::usize(..bond_ids.len())];

        let calls = a_round / clients;
        let [bare, in_turn, single, batched, read] = Pace { budget: run.pace.budget * 2, ..run.pace }.race(
            calls,
            [
                inserting("VALUES ($1)")?,
                inserting("SELECT $1::bytea FROM pg_advisory_xact_lock(1)")?,
                in_parallel(&receivers, fresh, |receiver, envelope| receiver.accept(envelope)),
                Box::new(move |_| {
                    let each = calls.div_ceil(BATCH);
                    batches(0..each).mul_f64(calls as f64 / (each * BATCH) as f64)
                }),
                in_parallel(&receivers, any_bond, |receiver, bond_id| receiver.read(bond_id)),
            ],
        );
        let rate = |microseconds: f64| figure(1e6 / microseconds);
        let (ratio, speed_up) = (single / bare, single / batched);
        table.add(row![
            clients,
            rate(bare),
            rate(in_turn),
            rate(single),
            times(ratio),
            times(single / in_turn),
            rate(batched),
            times(speed_up),
            rate(read)
        ]);
        if let 1 | 16 = clients {
            let who = if clients == 1 { "1 client" } else { "16 clients" };
            run.targets.at_most(
                format!("PostgreSQL accept, {who}: time over a bare insert"),
                ratio,
                2.5,
                "×",
            );
            run.targets.at_least(
                format!("PostgreSQL batches, {who}: throughput over single accepts"),
                speed_up,
                3.0,
            );
        }
    }
    table.print();
    Ok(admin.batch_execute(&format!("DROP TABLE {name}"))?)
}
