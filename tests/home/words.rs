//! Messages suggest what was meant, and use none of the protocol's words.

use std::fs;

use parabiont::{ContextOptions, Home};

use crate::rig::*;

#[test]
fn a_mistyped_name_is_absent_and_suggests_the_nearest() {
    let (site, planner, builder) = sharing_pair();
    let from = ContextOptions { senders: Some(vec!["planer".into()]), ..Default::default() };
    assert_says(Home::open(site.path("planer")), "home-absent", &["did you mean planner?"]);
    assert_says(builder.context(&from), "peer-absent", &["did you mean planner?"]);
    assert_says(builder.untrust("Planner"), "peer-absent", &["did you mean planner?"]);
    assert_says(share(&planner, "new", FRIDAYS, &["biulder"]), "peer-absent", &["did you mean builder?"]);
    assert_says(planner.withdraw("plan", Some("bulder")), "peer-absent", &["did you mean builder?"]);
    for typed in ["paln", "PLAN", "plan.md"] {
        assert_says(planner.withdraw(typed, None), "share-absent", &["did you mean plan?"]);
    }
    assert_says(planner.withdraw("../../x", None), "share-absent", &["there is plan"]);
    assert!(text(&builder).contains(MONDAYS) && !site.path("planer").exists());
}

#[test]
fn no_message_uses_a_word_of_the_protocol() {
    let (site, planner, builder) = pair();
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    let sent = fs::read_to_string(&arrived(&builder)[0]).unwrap();
    builder.sync().unwrap();
    let mut errors = vec![builder.accept(&sent).err(), builder.at(NOW + HOUR).accept(&sent).err()];
    share(&planner, "plan", FRIDAYS, &[]).unwrap();
    builder.sync().unwrap();
    errors.push(builder.accept(&sent).err());
    let mut messages = vec![text(&builder), status(&planner).shares[0].to_string()];
    planner.withdraw("plan", None).unwrap();
    builder.sync().unwrap();
    for object in [&sent, &sent.replace("Mon", "Sun"), &sent.replace("bond_id", "id"), "{}", "text"] {
        errors.push(builder.accept(object).err());
        errors.push(builder.trust_card(object, &Default::default()).err().filter(|_| object.len() < 9));
    }
    errors.extend([
        share(&planner, "empty", "", &["builder"]).err(),
        share(&planner, "nobody", MONDAYS, &[]).err(),
        share(&planner, "long", &"Plain words here. ".repeat(300_000), &["builder"]).err(),
        planner.propose(site.path("missing.md"), &to(&["builder"])).err(),
        planner.propose(site.file("bad.json", "[1"), &to(&["builder"])).err(),
        planner.approve_all("nothing").err(),
    ]);
    unmount(&builder);
    errors
        .extend([share(&planner, "plan", MONDAYS, &["builder"]).err(), planner.withdraw("plan", None).err()]);
    errors.extend([planner.sync().err(), builder.sync().err()]);

    let errors: Vec<_> = errors.into_iter().flatten().collect();
    assert_eq!(errors.len(), 20);
    messages.extend(errors.iter().map(|error| error.message().into()));
    messages.extend(status(&builder).refused.into_iter().map(|refused| refused.advice));
    let protocol = regex::Regex::new("(?i)envelope|capsule|parcel|bond|surface|continuation").unwrap();
    messages.retain(|message| protocol.is_match(message));
    assert_eq!(messages, [""; 0]);
}
