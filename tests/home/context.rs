//! The block that a model gets.

use parabiont::{ContextOptions, Home, Reason};

use crate::rig::*;

fn sections(word: &str, count: usize) -> String {
    (0..count)
        .map(|at| format!("# Part {at}\n\n{word} says what part {at} is about, in café words.\n\n"))
        .collect()
}

fn history(home: &Home) -> String {
    let mut export = Vec::new();
    home.store().export_history(&mut export).unwrap();
    String::from_utf8(export).unwrap()
}

#[test]
fn a_budget_is_kept_and_shared_fairly() {
    let (site, planner, builder) = pair();
    share(&planner, "long", &sections("Planner", 30), &["builder"]).unwrap();
    share(&site.peer_of(&builder, "tester"), "short", &sections("Tester", 4), &["builder"]).unwrap();
    let whole = text(&builder);
    let within = |bytes| builder.context(&ContextOptions { max_bytes: Some(bytes), ..Default::default() });
    assert_eq!(within(whole.len()).unwrap().text, whole);
    for bytes in (500..whole.len()).step_by(97).chain([whole.len() - 1]) {
        let context = within(bytes).unwrap();
        let [long, short] = ["Planner says", "Tester says"].map(|words| context.text.matches(words).count());
        assert!(context.text.len() <= bytes && long + short + context.omitted.len() == 34);
        assert!(short == 4 || long.abs_diff(short) <= 1, "{long} and {short} in {bytes} bytes");
    }

    let error = within(10).unwrap_err();
    assert_eq!(error.reason(), Reason::OverBudget);
    let advised = error.message().split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!(within(advised).is_ok() && within(advised - 1).is_err());
}

#[test]
fn a_selection_gives_only_those_senders_and_an_empty_one_nothing() {
    let (site, _planner, builder) = sharing_pair();
    share(&site.peer_of(&builder, "tester"), "plan", FRIDAYS, &["builder"]).unwrap();
    let from = |senders| builder.context(&ContextOptions { senders: Some(senders), ..Default::default() });
    let theirs = from(vec!["tester".into()]).unwrap().text;
    assert!(theirs.contains("from: tester") && theirs.contains(FRIDAYS) && !theirs.contains(MONDAYS));
    assert_eq!(from(Vec::new()).unwrap().text, "");
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_arrival() {
    let texts = [[MONDAYS, FRIDAYS], [FRIDAYS, MONDAYS]].map(|[first, second]| {
        let (_site, planner, builder) = pair();
        share(&planner, "first", first, &["builder"]).unwrap();
        builder.sync().unwrap();
        share(&planner, "second", second, &["builder"]).unwrap();
        text(&builder)
    });
    assert_eq!(texts[0], texts[1]);
}

#[test]
fn a_lapse_is_reported_for_a_day_even_once_its_text_is_erased() {
    let (_site, planner, builder) = sharing_pair();
    let lapsed_at = status(&planner).shares[0].lapses_at;
    let lapses = |now| Vec::from_iter(builder.at(now).context(&Default::default()).unwrap().lapsed);
    assert!(lapses(lapsed_at - 1).is_empty());
    assert_eq!(lapses(lapsed_at)[0].sender.as_str(), "planner");
    builder.at(lapsed_at).sync().unwrap();
    assert_erased(MONDAYS, &[&builder]);
    assert_eq!(lapses(lapsed_at)[0].lapsed_at, lapsed_at);
    assert!(lapses(lapsed_at + 24 * HOUR).is_empty());
    planner.at(lapsed_at).withdraw("plan", None).unwrap();
    assert!(lapses(lapsed_at).is_empty());
}

#[test]
fn only_the_first_use_of_a_text_by_a_consumer_is_written() {
    let (_site, planner, builder) = sharing_pair();
    let before = history(&builder);
    for now in [NOW, NOW + 1, NOW + 2 * HOUR] {
        text(&builder.at(now));
    }
    assert_eq!(history(&builder), before);

    let uses = || history(&builder).matches(r#""consumer""#).count();
    builder.context(&ContextOptions { consumer: Some("linter".into()), ..Default::default() }).unwrap();
    assert_eq!(uses(), 2);
    planner.at(NOW + HOUR / 2).sync().unwrap();
    text(&builder.at(NOW + HOUR));
    assert_eq!(uses(), 2);
    share(&planner.at(NOW + HOUR), "plan", FRIDAYS, &[]).unwrap();
    text(&builder.at(NOW + HOUR));
    assert_eq!(uses(), 3);
}

#[test]
fn a_sync_with_nothing_to_do_adds_nothing_to_the_history() {
    let (_site, planner, builder) = sharing_pair();
    for home in [planner, builder] {
        let before = history(&home);
        assert_eq!(home.at(NOW + 60).sync().unwrap(), Default::default());
        assert_eq!(history(&home), before);
    }
}
