use parabiont::{Reason, Surface, SurfaceParts};

use crate::common::reason;

/// CEP 5.3-1.
#[test]
fn exactly_the_names_of_the_grammar_parse_and_they_build_again() {
    let grammar = r"^(\d{8}t\d{6}z|\d{4}-\d\d-\d\d(t\d\d-\d\d-\d\dz)?)(\.[a-z0-9-]{1,48}){2}\.[a-z0-9-]{1,32}(\.[a-z0-9-]{1,48})?$";
    let (grammar, mut rng) = (regex::Regex::new(grammar).unwrap(), fastrand::Rng::with_seed(5));
    let mut valid = 0;
    for _ in 0..5000 {
        let mut name =
            rng.choice(["20260514t064148z", "2026-05-14t06-41-48z", "2026-05-14"]).unwrap().to_owned();
        for _ in 0..rng.u8(2..6) {
            name.push('.');
            name.extend((0..rng.u8(..52)).map(|_| rng.choice(['a', 'z', '0', '9', '-']).unwrap()));
        }
        if rng.u8(..4) == 0 {
            name.insert(rng.usize(..name.len()), rng.choice(['.', '_', 'A', '1']).unwrap());
        }
        let parsed = Surface::parse(&name);
        assert_eq!(parsed.is_ok(), grammar.is_match(&name), "{name}");
        if let Ok(surface) = parsed {
            assert_eq!(Surface::build(surface.parts).unwrap().name, name);
            valid += 1;
        }
    }
    assert!(valid > 500);
}

/// CEP 5.3-2.
#[test]
fn a_refusal_names_the_segment() {
    for bad in ["a b", "a;b", "$a", "", "a/b", "a\\b", "a\0", "a\n", "Ab", "é"] {
        for (at, segment) in ["time", "context", "profile", "priority", "extension"].into_iter().enumerate() {
            let mut segments = ["2026-05-14", "a", "b", "c", "d"];
            segments[at] = bad;
            let error = Surface::parse(&segments.join(".")).unwrap_err();
            assert_eq!(
                (error.reason(), error.detail("segment")),
                (Reason::SurfaceInvalid, Some(&segment.into()))
            );
            assert!(error.message().starts_with(segment));
        }
    }
    assert_eq!(reason(Surface::parse("../../etc/passwd")), Reason::SurfaceInvalid);
}

/// CEP 5.3-3.
#[test]
fn lengths_are_bounded_and_the_preferred_ones_are_reported() {
    let build = |lengths: [usize; 4]| {
        let [context, profile, priority, extension] = lengths.map(|length| "a".repeat(length));
        let parts = SurfaceParts {
            time: "2026-05-14t06-41-48z".into(),
            context,
            profile,
            priority,
            extension: Some(extension),
        };
        Surface::build(parts).ok().map(|surface| (surface.name.len(), surface.preferred))
    };
    assert_eq!(build([32, 32, 32, 32]), Some((152, true)));
    assert_eq!(build([33, 32, 32, 32]), Some((153, false)));
    assert_eq!([build([48, 48, 32, 28]), build([48, 48, 32, 29])], [Some((180, false)), Some((181, false))]);
    assert_eq!(build([48, 48, 32, 48]), Some((200, false)));
    assert_eq!([build([49, 1, 1, 1]), build([1, 1, 33, 1]), build([48, 48, 32, 49])], [None; 3]);
    assert!(Surface::parse(&"a".repeat(201)).unwrap_err().message().contains("200"));
}

/// CEP 5.2.
#[test]
fn the_grammar_has_no_calendar_and_its_letters_ignore_case() {
    assert_eq!(Surface::parse("20261399T250000Z.a.b.c").unwrap().name, "20261399t250000z.a.b.c");
}
