//! An envelope names no key, so a verifier with many may have to try them all.

use crate::claims::{SMALL, Spelling, TYPICAL};
use crate::prose::Text;
use crate::race::computing;
use crate::report::{Table, figure, row};
use crate::scene::{Scene, WARM_UP, public_key, signing_key};
use crate::{Result, Run, abi};

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let mut table = Table::new(
        "Microseconds to verify ASCII text, once every key has been in steady use. The steady sender \
         is the first key or the last.",
        "Trusted keys|Size|Always the first|Always the last|A random sender|An untrusted sender",
    );
    for count in [1, 16, 256] {
        // The process has one budget for tables, so only one verifier is alive at a time.
        let keys: Vec<_> = (0..count).map(signing_key).collect();
        let trusted = keys.iter().map(public_key).collect::<abi::Result<Vec<_>>>()?;
        let verifier = abi::Verifier::of(&scene.policy, &trusted)?;
        let signed = |size, key| scene.claims(size, Text::Ascii).envelope(key, Spelling::Compact);
        for key in &keys {
            let envelope = signed(SMALL, key);
            (0..WARM_UP).try_for_each(|_| verifier.verify(&envelope))?;
        }
        let stranger = signing_key(count);
        for size in [SMALL, TYPICAL] {
            let verify = |envelope: &String| verifier.verify(envelope);
            // An untimed call comes first, since the other contenders change who sent last.
            let steady = |key| {
                let prepare = move |_| {
                    verify(&signed(SMALL, key)).expect("the key is trusted");
                    signed(size, key)
                };
                computing(prepare, verify)
            };
            let mut rng = fastrand::Rng::with_seed(count);
            let refuse = |envelope: &String| verify(envelope).err().ok_or("a stranger was trusted");
            let times = run.pace.race(
                24,
                [
                    steady(&keys[0]),
                    steady(&keys[keys.len() - 1]),
                    computing(|_| signed(size, &keys[rng.usize(..keys.len())]), verify),
                    computing(|_| signed(size, &stranger), refuse),
                ],
            );
            table.add([row![count, size.name], times.map(figure).into()].concat());
        }
    }
    table.print();
    Ok(())
}
