//! The memory of verifying, and of the signature tables.

use crate::claims::{MAX, Size, Spelling};
use crate::probe::{self, MIB};
use crate::prose::TEXTS;
use crate::report::{Table, figure, row, times};
use crate::scene::Scene;
use crate::{Result, Run};

/// Just over the 1 MiB at which the target starts.
const ONE_MIB: Size = Size { name: "500 × 2,100", chars: 2100, ..MAX };

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let mut table = Table::new(
        "Growth of the peak resident memory during a process's first verification, besides the input itself.",
        "Size|Text|Spelling|Input, MiB|Growth, MiB|Ratio",
    );
    let mut worst = 0f64;
    for size in [ONE_MIB, MAX] {
        for text in TEXTS {
            for (spelling, name) in [(Spelling::Compact, "compact"), (Spelling::Python, "Python's")] {
                let envelope = scene.claims(size, text).envelope(&scene.key, spelling);
                let [growth] = probe::ask(&["verify-memory", &scene.path(""), &scene.file(&envelope)])?;
                let (input, growth) = (envelope.len() as f64 / MIB, growth / MIB);
                table.add(row![
                    size.name,
                    text.name(),
                    name,
                    figure(input),
                    figure(growth),
                    times(growth / input)
                ]);
                worst = worst.max(growth / input);
            }
        }
    }
    table.print();
    run.targets.at_most("Verify, 1 MiB or more: memory over the input, at worst", worst, 4.0, "×");

    let [tables] = probe::ask(&["table-memory"])?;
    println!("With 256 keys in steady use, the tables take {} MiB.\n", figure(tables / MIB));
    run.targets.at_most("Tables of 256 keys: memory", tables / MIB, 32.0, " MiB");
    Ok(())
}
