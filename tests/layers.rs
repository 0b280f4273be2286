//! Imports in `src/` point down the table of layers, and no set of files imports in a circle.
//!
//! It reads paths, and follows re-exports to the file that defines each name. It does not see method calls,
//! which need no import, nor the `$crate` paths in macros.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The modules of `src/` from the bottom up. Each may import only those before it.
const LAYERS: &[&str] = &[
    "descriptors",
    "error",
    "canonical",
    "clock",
    "files",
    "keys",
    "context",
    "policy",
    "notes",
    "objects",
    "verifier",
    "issuer",
    "engine",
    "ledger",
    "store",
    "receiver",
    "delivery",
    "node",
    "home",
    "interface",
];

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)(^|\s)//.*").unwrap());
static INLINE_MODULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?ms)^(?:pub\S* )?mod (\w+) \{$(.*?)^\}").unwrap());
static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *(pub\S* )?use ([^;]+);").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^$\w:]([a-z_0-9]+(?:::\w+)+)").unwrap());

/// What one file says of other files.
#[derive(Default)]
struct Module {
    /// The paths that its own code uses.
    uses: Vec<String>,
    /// The path behind each name that it imports or re-exports.
    names: BTreeMap<String, String>,
}

/// The files, by module path, such as `store::copy`.
struct Crate(BTreeMap<String, Module>);

impl Module {
    fn parse(source: &str) -> Self {
        let source = COMMENT.replace_all(source, "");
        // Unit tests may import anything. In another inline module, the first `super` is this file.
        let source = INLINE_MODULE.replace_all(&source, |found: &regex::Captures<'_>| match &found[1] {
            "tests" => String::new(),
            _ => found[2]
                .replace("super::super::", "PARENT::")
                .replace("super::", "self::")
                .replace("PARENT", "super"),
        });
        let code = USE.replace_all(&source, "");
        let words: BTreeSet<_> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let mut module = Self::default();
        for statement in USE.captures_iter(&source) {
            let is_reexport = statement.get(1).is_some();
            for (name, path) in flatten("", &statement[2]) {
                if !is_reexport || words.contains(name.as_str()) {
                    module.uses.push(path.clone());
                }
                if !path.starts_with("self::") {
                    module.names.insert(name, path);
                }
            }
        }
        module.uses.extend(PATH.captures_iter(&code).map(|path| path[1].to_owned()));
        module
    }
}

/// The names and paths in a `use` tree, such as `a::{b, c as d}`.
fn flatten(prefix: &str, tree: &str) -> Vec<(String, String)> {
    let Some((head, group)) = tree.trim().split_once('{') else {
        let (path, alias) = tree.trim().split_once(" as ").unwrap_or((tree.trim(), ""));
        let path = format!("{prefix}{path}").trim_end_matches("::self").to_owned();
        let name = if alias.is_empty() { path.rsplit("::").next().unwrap() } else { alias };
        return vec![(name.to_owned(), path)];
    };
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let branches =
        group.strip_suffix('}').unwrap().split(is_separator).filter(|branch| !branch.trim().is_empty());
    branches.flat_map(|branch| flatten(&format!("{prefix}{head}"), branch)).collect()
}

impl Crate {
    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self(files.into_iter().map(|(name, source)| (name.to_owned(), Module::parse(source))).collect())
    }

    /// The module that defines what `path` names when it is written in `from`. Other crates have none.
    fn resolve(&self, from: &str, path: &str) -> Option<String> {
        let mut at = from.to_owned();
        for (index, segment) in path.split("::").enumerate() {
            let child = format!("{at}::{segment}").trim_start_matches("::").to_owned();
            let imported = self.0.get(&at).and_then(|module| module.names.get(segment));
            at = match (segment, imported) {
                ("crate", _) => String::new(),
                ("self", _) => at,
                ("super", _) => at.rsplit_once("::").map_or("", |(parent, _)| parent).to_owned(),

                _ if self.0.contains_key(&child) => child,
                (_, Some(target)) if index > 0 => return self.resolve(&at, target),
                _ => return (index > 0).then_some(at),
            };
        }
        Some(at)
    }

    fn imports_of(&self, from: &str) -> BTreeSet<String> {
        let uses = self.0.get(from).into_iter().flat_map(|module| &module.uses);
        uses.filter_map(|path| self.resolve(from, path)).filter(|target| target != from).collect()
    }

    fn faults(&self) -> Vec<String> {
        let height = |module: &str| LAYERS.iter().position(|layer| module.split("::").next() == Some(layer));
        let imports: BTreeMap<_, _> = self.0.keys().map(|module| (module, self.imports_of(module))).collect();
        let mut faults = Vec::new();
        for (&module, targets) in &imports {
            if height(module).is_none() {
                faults.push(format!("{module} is in no layer"));
                continue;
            }
            for target in targets {
                if height(target).is_none() || height(target) > height(module) {
                    faults.push(format!("{module} imports upward, from `{target}`"));
                }
                if leads_to(&imports, target, module) {
                    faults.push(format!("{module} imports {target} in a circle"));
                }
            }
        }
        faults
    }
}

fn leads_to(imports: &BTreeMap<&String, BTreeSet<String>>, start: &String, goal: &String) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
    while let Some(module) = waiting.pop() {
        if seen.insert(module) {
            waiting.extend(imports.get(module).into_iter().flatten());
        }
    }
    seen.contains(goal)
}

/// Adds each Rust file under `folder`, as its module path and its source.
fn read_sources(folder: &Path, prefix: &str, sources: &mut Vec<(String, String)>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_stem().unwrap().display());
        if matches!(name.as_str(), "bin" | "ffi" | "lib") || name.ends_with("::tests") {
            continue;
        }
        if path.is_dir() {
            read_sources(&path, &format!("{name}::"), sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push((name.trim_end_matches("::mod").to_owned(), fs::read_to_string(&path).unwrap()));
        }
    }
}

#[test]
fn imports_point_down_and_form_no_circle() {
    let mut sources = Vec::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    let library = Crate::of(sources.iter().map(|(name, source)| (name.as_str(), source.as_str())));
    assert!(library.imports_of("store::handle").contains("ledger::chain"), "re-exports are not followed");
    let faults = library.faults();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_upward_import_is_found_wherever_it_is_written() {
    for source in [
        "use crate::{clock, store::Store};",
        "fn f(_: crate::store::Store) {}",
        "use super::store::Store as S;",
    ] {
        let library = Crate::of([("clock", ""), ("engine", source), ("store", "pub struct Store;")]);
        assert_eq!(library.faults(), ["engine imports upward, from `store`"]);
    }
}

#[test]
fn a_circle_is_found_through_a_reexport() {
    let faults = |b| {
        let reexports = "pub use a::A;\npub(crate) use b::B;";
        Crate::of([("store", reexports), ("store::a", "use super::B;"), ("store::b", b)]).faults()
    };
    assert_eq!(
        faults("use crate::store::A;"),
        ["store::a imports store::b in a circle", "store::b imports store::a in a circle"]
    );
    assert_eq!(faults("// use crate::store::A;"), [""; 0]);
}
