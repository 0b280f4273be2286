//! Go's constants, types and forwarding functions.

use std::fmt::Write;

use crate::model::{Handle, Interface, Kind, Operation, Parameter};
use crate::shapes::{Field, Record, Shapes, Type, Words};
use crate::words::{NOTICE, camel, lower_camel, lower_first, snake, wrapped};

/// Handles that have fields, that are copied out at once, or that only C needs.
const HANDLES_BY_HAND: &[&str] =
    &["CandidateBuilder", "Capsule", "Decision", "Node", "Packed", "Policy", "PublicKey"];
const RECORDS_BY_HAND: [&str; 2] = ["Rendering", "ReceiverFlags"];

/// Names that the package uses for something else.
const RENAMED: [(&str, &str); 4] = [
    ("Handover", "handover"),
    ("ReceiverOptions", "receiverOptions"),
    ("VerifierBuilder", "verifierBuilder"),
    ("Watcher", "watcher"),
];

/// How the constants of an enum begin, where that is not with its name.
const PREFIXES: [(&str, &str); 9] = [
    ("BondState", "Bond"),
    ("Class", "Err"),
    ("HandoffState", "Handoff"),
    ("ObjectType", "Object"),
    ("QuestionState", "Question"),
    ("ReceiptState", "Receipt"),
    ("RelationshipState", "Relationship"),
    ("SchemaKind", "Schema"),
    ("WithholdReason", "Withhold"),
];

/// Fields whose name or type does not follow from the schema.
const FIELDS: [(&str, &str, &str); 9] = [
    ("AttestOptions", "seconds", "Lifetime time.Duration"),
    ("BatchResult", "decision", "Decision Decision"),
    ("Decision", "seen", "Seen bool"),
    ("DecisionStatus", "reason", "Reason Reason"),
    ("Handled", "decision", "Decision Decision"),
    ("NotificationMetadata", "verification_state", "VerificationState Progress"),
    ("Receipt", "reason", "Reason Reason"),
    ("ToolCall", "bytes", "Bytes int"),
    ("ToolCall", "tool", "Tool Tool"),
];

/// Records that embed another type in place of some of their keys.
const EMBEDDED: [(&str, &str, &[&str]); 4] = [
    ("KeyRevocation", "Revocation", &["seen", "erasure"]),
    ("Refusals", "Page[json.RawMessage]", &["items", "next"]),
    ("Start", "Restart", &["branch", "reason", "head"]),
    ("Surface", "SurfaceParts", &["time", "context", "profile", "priority", "extension"]),
];

pub fn files(interface: &Interface) -> Vec<(&'static str, String)> {
    let calls = |needs_store| {
        let handles = interface.handles.iter().filter(|it| it.needs_store == needs_store).map(handle);
        let operations = interface.operations.iter().filter(|it| it.needs_store == needs_store);
        handles.chain(operations.filter_map(|it| function(&interface.shapes, it))).collect::<String>()
    };
    let records = || interface.shapes.records.iter().filter(|it| !RECORDS_BY_HAND.contains(&&*it.name));
    let types = interface.shapes.words.iter().map(constants).chain(records().map(structure)).collect();
    let log_value = |it: &Record| {
        format!(
            "\n// LogValue leaves out item text.\nfunc (v {}) LogValue() slog.Value {{ return logWithoutText(v) }}\n",
            it.name
        )
    };
    vec![
        ("generated_types.go", file("", types)),
        ("generated_calls.go", file("", calls(false))),
        ("generated_store.go", file("!parabiont_nostore", calls(true))),
        ("generated_slog.go", file("go1.21", records().filter(|it| holds_text(it)).map(log_value).collect())),
    ]
}

fn file(constraint: &str, code: String) -> String {
    let mut out = format!("// {NOTICE}\n\n");
    if !constraint.is_empty() {
        writeln!(out, "//go:build {constraint}\n").unwrap();
    }
    out += "package parabiont\n\n";
    if code.contains("C.parabiont_") {
        out += "// #include <parabiont.h>\nimport \"C\"\n\n";
    }
    let packages = [
        ("context", "context.Context"),
        ("encoding/base64", "base64.Std"),
        ("encoding/json", "json.Raw"),
        ("fmt", "fmt.State"),
        ("log/slog", "slog.Value"),
        ("time", " time."),
    ];
    let used: String = packages
        .iter()
        .filter(|(_, mark)| code.contains(mark))
        .map(|(path, _)| format!("\"{path}\"\n"))
        .collect();
    format!("{out}import (\n{used})\n{code}")
}

fn constants(Words { name, doc, variants }: &Words) -> String {
    let prefix = lookup(&PREFIXES, name);
    let mut out =
        format!("\n{}type {name} string\n\n// The values of [{name}].\nconst (\n", type_doc(name, doc));
    for variant in variants {
        let constant = prefix.to_owned() + &camel(&snake(&variant.name));
        writeln!(out, "{}{constant} {name} = \"{}\"", wrapped("// ", &variant.doc), variant.word).unwrap();
    }
    out + ")\n"
}

fn structure(record: &Record) -> String {
    let name = lookup(&RENAMED, &record.name);
    let embedded = EMBEDDED.iter().find(|it| it.0 == name);
    let mut out = format!("\n{}type {name} struct {{\n", type_doc(name, &record.doc));
    out.extend(embedded.map(|it| format!("{}\n", it.1)));
    for field in record.fields.iter().filter(|field| !embedded.is_some_and(|it| it.2.contains(&&*field.key)))
    {
        let special = FIELDS.iter().find(|it| (it.0, it.1) == (name, &field.key));
        let declared = special.map_or_else(|| declaration(field), |it| it.2.into());
        let optional = if field.is_required { "" } else { ",omitempty" };
        let unlogged = if field.holds_text { " log:\"-\"" } else { "" };
        writeln!(
            out,
            "{}{declared} `json:\"{}{optional}\"{unlogged}`",
            wrapped("// ", &field.doc),
            field.key
        )
        .unwrap();
    }
    out += "}\n";
    if holds_text(record) {
        let format = format!("func (v {name}) Format(out fmt.State, _ rune) {{ printWithoutText(out, v) }}");
        writeln!(out, "\n// Format leaves out item text.\n{format}").unwrap();
    }
    out
}

fn declaration(Field { key, kind, .. }: &Field) -> String {
    let name = if key == "error" { "Err".into() } else { camel(without_unit(key)) };
    format!("{name} {}", keyed_type(key, kind))
}

fn without_unit(key: &str) -> &str {
    key.trim_end_matches("_seconds").trim_end_matches("_ms")
}

/// A number is a time or a duration if its key says so.
fn keyed_type(key: &str, kind: &Type) -> String {
    match go_type(kind).as_str() {
        "int64" if key == "now" || key == "at" || key.ends_with("_at") => "time.Time".into(),
        "int64" if without_unit(key) != key => "time.Duration".into(),
        other => other.into(),
    }
}

fn go_type(kind: &Type) -> String {
    match kind {
        Type::Text | Type::Path => "string".into(),
        Type::Signed | Type::Signature => "[]byte".into(),
        Type::Bool => "bool".into(),
        Type::Size => "int".into(),
        Type::Number => "int64".into(),
        Type::Json => "json.RawMessage".into(),
        Type::Error => "error".into(),
        Type::Words(name) | Type::Record(name) => lookup(&RENAMED, name).into(),
        Type::List(each) => format!("[]{}", go_type(each)),
        Type::Page(each) => format!("Page[{}]", go_type(each)),
        // Any other type's zero value can stand for null.
        Type::Nullable(present) if matches!(**present, Type::Record(_) | Type::Bool) => {
            format!("*{}", go_type(present))
        }
        Type::Nullable(present) => go_type(present),
    }
}

fn handle(handle: &Handle) -> String {
    if HANDLES_BY_HAND.contains(&handle.name) {
        return String::new();
    }
    let (name, symbol) = (lookup(&RENAMED, handle.name), format!("C.parabiont_{}", snake(handle.name)));
    let doc = if handle.doc.is_empty() { String::new() } else { type_doc(name, &handle.doc) };
    format!(
        "\n{doc}type {name} struct {{\n*handle[*{symbol}]\n}}\n
        func own{}(ptr *{symbol}) (*{name}, error) {{\nreturn &{name}{{own(ptr, func(ptr *{symbol}) {{ {symbol}_free(ptr) }})}}, nil\n}}\n
        // Close frees it, once the calls in flight have finished.\nfunc (it *{name}) Close() error {{ return it.close() }}\n",
        handle.name
    )
}

fn function(shapes: &Shapes, operation: &Operation) -> Option<String> {
    let name = match operation.attribute("go") {
        Some("") => return None,
        Some(name) => name.into(),
        None if operation.is_method() || operation.owner == "Library" => camel(operation.verb),
        None => camel(operation.verb) + operation.owner,
    };
    let count = operation.parameters.len();
    let mut declared: Vec<_> = operation
        .parameters
        .iter()
        .enumerate()
        .map(|(at, it)| parameter(shapes, it, at + 1 == count))
        .collect();
    let receiver = if operation.is_method() { format!("({})", declared.remove(0)) } else { String::new() };
    let cancellation = Cancellation::of(operation);
    if cancellation != Cancellation::None {
        declared.insert(0, "ctx context.Context".into());
    }

    let mut passed: Vec<_> = operation.parameters.iter().filter_map(argument).collect();
    passed.extend(operation.has_options().then(|| "c.options, c.optionsLen".into()));
    let (returns, runner, out) = match &operation.result.kind {
        Kind::Nothing => ("error".into(), "run(".into(), None),
        Kind::Handle(kind @ ("Packed" | "Decision")) => {
            (format!("({kind}, error)"), format!("obtain(copy{kind}, "), Some("out"))
        }
        Kind::Handle(kind) => {
            (format!("(*{}, error)", lookup(&RENAMED, kind)), format!("obtain(own{kind}, "), Some("out"))
        }
        Kind::Json(kind) => {
            (format!("({}, error)", go_type(kind)), format!("answer[{}](", go_type(kind)), Some("&c.out"))
        }
        Kind::Text => ("(string, error)".into(), "fetch[string](".into(), Some("&c.out")),
        _ => ("([]byte, error)".into(), "fetch[[]byte](".into(), Some("&c.out")),
    };
    passed.extend(out.map(Into::into));
    passed.push("&c.err".into());
    let out = match operation.result.kind {
        Kind::Handle(kind) => format!(", out **C.parabiont_{}", snake(kind)),
        _ => String::new(),
    };
    let call = |options: &str| {
        format!(
            "return {runner}{options}, func(c *call{out}) status {{\nreturn C.parabiont_{}({})\n}}{})",
            operation.symbol(),
            passed.join(", "),
            held(operation),
        )
    };
    let options = options(operation);
    let body = match cancellation {
        Cancellation::None => call(&options),
        Cancellation::BeforeStart => {
            format!("if err := ctx.Err(); err != nil {{\nreturn {}\n}}\n{}", failed(&returns), call(&options))
        }
        Cancellation::AnyTime => {
            format!("return await(ctx, {options}, func(options any) {returns} {{\n{}\n}})", call("options"))
        }
    };
    Some(format!(
        "\n{doc}func {receiver} {name}({declared}) {returns} {{\n{body}\n}}\n",
        doc = wrapped("// ", &format!("{name} {}", lower_first(&operation.doc()))),
        declared = declared.join(", "),
    ))
}

/// When the end of a `context.Context` stops a call.
#[derive(PartialEq)]
enum Cancellation {
    /// It takes no context.
    None,
    /// A write runs to its end, so that its caller knows what was done.
    BeforeStart,
    /// A read goes on without its caller. So it may have only options as arguments, which are copied.
    AnyTime,
}

impl Cancellation {
    /// A home's method counts as a write, unless its `go_context` is "read" or "none".
    fn of(operation: &Operation) -> Self {
        match operation.attribute("go_context") {
            None if operation.owner == "Home" && operation.is_method() => Self::BeforeStart,
            None | Some("none") => Self::None,
            Some("read") if operation.parameters[1..].iter().all(Parameter::is_in_options) => Self::AnyTime,
            Some(other) => panic!("{} cannot have the go_context {other}", operation.symbol()),
        }
    }
}

/// What a function with these results returns for `err`.
fn failed(returns: &str) -> String {
    match returns.strip_prefix('(').and_then(|rest| rest.strip_suffix(", error)")) {
        None => "err".into(),
        Some("string") => "\"\", err".into(),
        Some(kind) if kind.starts_with(['*', '[']) => "nil, err".into(),
        Some(record) => format!("{record}{{}}, err"),
    }
}

fn parameter(shapes: &Shapes, Parameter { name, kind, .. }: &Parameter, is_last: bool) -> String {
    let kind = match kind {
        Kind::Handle(handle) | Kind::OptionalHandle(handle) => format!("*{}", lookup(&RENAMED, handle)),
        Kind::Document | Kind::Raw => "[]byte".into(),
        Kind::Time => "time.Time".into(),
        Kind::Seconds => "uint32".into(),
        Kind::Bool => "bool".into(),
        Kind::Key(Type::List(each)) if is_last => format!("...{}", go_type(each)),
        Kind::Key(kind) => keyed_type(name, kind),
        Kind::Options(kind @ Type::Record(record)) => {
            let has_defaults = shapes.record(record).fields.iter().all(|field| !field.is_required);
            format!("{}{}", if has_defaults { "*" } else { "" }, go_type(kind))
        }
        _ => "string".into(),
    };
    format!("{} {kind}", lower_camel(name))
}

fn argument(parameter: &Parameter) -> Option<String> {
    let name = lower_camel(parameter.name);
    Some(match parameter.kind {
        Kind::Handle(_) => format!("{name}.ptr"),
        Kind::OptionalHandle(_) => format!("{name}.ptrOrNil()"),
        Kind::Document | Kind::Text | Kind::Path => format!("chars({name}), size({name})"),
        Kind::Raw => format!("octets({name}), size({name})"),
        Kind::Time => format!("C.int64_t({name}.Unix())"),
        Kind::Seconds => format!("C.uint32_t({name})"),
        Kind::Bool => format!("C.bool({name})"),
        _ => return None,
    })
}

/// The value that is sent as the options.
fn options(operation: &Operation) -> String {
    let entry = |parameter: &Parameter| {
        let (key, name) = (parameter.name, lower_camel(parameter.name));
        match &parameter.kind {
            Kind::Key(Type::Nullable(_)) => Some(format!("\"{key}\": orNil({name})")),
            Kind::Key(Type::Signature) => {
                Some(format!("\"{key}\": base64.StdEncoding.EncodeToString({name})"))
            }
            Kind::Key(_) => Some(format!("\"{key}\": {name}")),
            _ => None,
        }
    };
    let keys = operation.parameters.iter().filter_map(entry).collect::<Vec<_>>().join(", ");
    match operation.parameters.iter().find(|it| matches!(it.kind, Kind::Options(_))) {
        None if keys.is_empty() => "nil".into(),
        None => format!("fields{{{keys}}}"),
        Some(rest) if keys.is_empty() => lower_camel(rest.name),
        Some(rest) => format!("fields{{{keys}, inline: {}}}", lower_camel(rest.name)),
    }
}

/// The handles that stay open during the call.
fn held(operation: &Operation) -> String {
    let listed = |parameter: &Parameter| match parameter.kind {
        Kind::Handle(_) => Some(format!(", {}", lower_camel(parameter.name))),
        Kind::OptionalHandle(_) => Some(format!(", {}.ifGiven()", lower_camel(parameter.name))),
        _ => None,
    };
    operation.parameters.iter().filter_map(listed).collect()
}

fn holds_text(record: &Record) -> bool {
    record.fields.iter().any(|field| field.holds_text)
}

fn type_doc(name: &str, doc: &str) -> String {
    let verb = if doc.starts_with("Options ") { "are the" } else { "is" };
    wrapped("// ", &format!("{name} {verb} {}", lower_first(doc)))
}

fn lookup<'a>(table: &[(&str, &'a str)], name: &'a str) -> &'a str {
    table.iter().find(|(key, _)| *key == name).map_or(name, |(_, value)| value)
}
