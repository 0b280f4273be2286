//! Two replicas of one home, with one store and one inbox. `tests/postgres/run` puts that store on a server.

use std::fs;

use parabiont::{BondId, Home, InitOptions};

use crate::rig::*;

/// A home, and a copy of its folder, as on a second machine.
fn replicas(site: &Site, name: &str) -> [Home; 2] {
    let store = match std::env::var("PARABIONT_TEST_POSTGRES") {
        Ok(url) => {
            let separator = if url.contains('?') { '&' } else { '?' };
            format!("{url}{separator}store=test-{}", BondId::random().unwrap()).into()
        }
        Err(_) => site.path(&format!("{name}.db")),
    };
    let address = site.path(&format!("{name}-inbox")).to_str().map(Into::into);
    let first = site.home_with(name, &InitOptions { store: Some(store), address, ..Default::default() });
    let copy = site.path(&format!("{name}-replica"));
    fs::create_dir(&copy).unwrap();
    for file in names(first.path()) {
        fs::copy(first.path().join(&file), copy.join(&file)).unwrap();
    }
    [first, Home::open(copy).unwrap().at(NOW)]
}

#[test]
fn replicas_act_as_one_home() {
    let site = Site::new();
    let (planners, builders) = (replicas(&site, "planner"), replicas(&site, "builder"));
    introduce(&planners[0], &builders[1]);
    let draft = planners[0].propose_notes(MONDAYS, &named("plan", &["builder"])).unwrap();
    planners[1].approve_all(&draft.id).unwrap();
    let first = text(&builders[0]);
    assert!(first.contains(MONDAYS));

    for now in (1..8).map(|step| NOW + step * HOUR / 2) {
        let renewed = std::thread::scope(|scope| {
            let syncs =
                planners.each_ref().map(|planner| scope.spawn(move || planner.at(now).sync().unwrap()));
            for builder in &builders {
                scope.spawn(|| assert_eq!(text(&builder.at(now)), first));
            }
            syncs.map(|sync| sync.join().unwrap().renewed)
        });
        assert_eq!(renewed[0] + renewed[1], 1);
        assert_eq!(text(&builders[0].at(now)), first);
    }

    let now = NOW + 4 * HOUR;
    planners[0].at(now).withdraw("plan", None).unwrap();
    assert_eq!(planners[1].at(now).sync().unwrap().renewed, 0);
    std::thread::scope(|scope| {
        for builder in &builders {
            scope.spawn(|| assert_eq!(text(&builder.at(now)), ""));
        }
    });
}

#[test]
fn a_replica_that_still_has_the_old_key_leaves_shares_alone() {
    let site = Site::new();
    let (planners, builder) = (replicas(&site, "planner"), site.home("builder"));
    introduce(&planners[0], &builder);
    share(&planners[0], "plan", MONDAYS, &["builder"]).unwrap();
    planners[0].rotate_key().unwrap();
    assert_says(planners[1].sync(), "key-invalid", &["key.pem"]);
    assert_eq!(planners[0].sync().unwrap().renewed, 0);
}
