//! Delivery folders under crowds and kills.

use std::time::Duration;

use parabiont::{PublishOptions, publish};

use crate::common::NOW;
use crate::rig::*;

fn place(site: &Site, envelope: &str) {
    publish(envelope, site.path("inbox"), &PublishOptions { now: Some(NOW), ..Default::default() }).unwrap();
}

#[test]
fn receivers_share_a_folder_and_kills_neither_lose_nor_double_a_bond() {
    let (site, mut rng) = (Site::new(), fastrand::Rng::with_seed(5));
    let (rounds, mut stranded) = (scaled(8, 100), 0);
    for round in 0..rounds {
        (0..12).for_each(|at| place(&site, &envelope(3 + round * 12 + at)));
        let mut receivers = [(); 3].map(|()| site.peer());
        receivers.iter_mut().for_each(|receiver| receiver.send(&["receive 2"; 40].join("\n")));
        assert_eq!(receivers[0].answer().unwrap(), "ok");
        for receiver in receivers {
            std::thread::sleep(Duration::from_micros(rng.u64(..3000)));
            let answers = receiver.kill();
            assert!(answers.iter().all(|answer| answer == "ok"), "{answers:?}");
        }
        stranded +=
            site.undelivered().iter().filter(|file| !file.parent().unwrap().ends_with("inbox")).count();
    }
    site.peer().expect("receive", "ok");
    println!("{} kills left {stranded} files claimed, of {}", rounds * 3, rounds * 12);
    assert_eq!(site.undelivered(), [""; 0].map(std::path::PathBuf::from));
    assert_eq!(admitted(&site.open().0), (1..3 + rounds * 12).map(id).collect());
}

/// CEP 3.2-2.
#[test]
fn a_polling_reader_never_sees_half_a_file() {
    let site = Site::empty();
    let envelope = sized(1, 400_000, NOW);
    let poll = |_| {
        for entry in site.path("inbox").read_dir().unwrap().map(Result::unwrap) {
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                assert_eq!(entry.metadata().unwrap().len(), envelope.len() as u64);
                assert!(std::fs::read(entry.path()).unwrap() == envelope.as_bytes());
                std::fs::remove_file(entry.path()).unwrap();
            }
        }
    };
    alongside(1, poll, || (0..scaled(20, 500)).for_each(|_| place(&site, &envelope)));
    assert!(site.undelivered().len() <= 1);
}
