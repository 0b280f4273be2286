//! The C shims, as Rust, and the header that cbindgen makes of them.

use std::fmt::Write;

use crate::model::{Handle, Interface, Kind, Operation, Parameter};
use crate::shapes::{Field, Type};
use crate::words::{NOTICE, snake, wrapped};

const IF_STORE: &str = "#[cfg(feature = \"store\")]\n";

pub fn shims(interface: &Interface) -> String {
    let mut out = format!("// {NOTICE}\n#![allow(clippy::redundant_closure)]\n\nuse super::prelude::*;\n");
    out.extend(interface.handles.iter().map(handle));
    out.extend(interface.operations.iter().map(|operation| shim(interface, operation)));
    out
}

fn handle(Handle { name, doc, needs_store }: &Handle) -> String {
    let (symbol, cfg) = (snake(name), if *needs_store { IF_STORE } else { "" });
    let mut out = String::new();
    if !doc.is_empty() {
        let doc = wrapped("/// ", doc);
        out = format!("\n{doc}{cfg}#[derive(Deref, From)]\npub struct parabiont_{symbol}({name});\n");
    }
    out + &format!(
        "\n/// Frees it. NULL is ignored.\n{cfg}#[unsafe(no_mangle)]
        pub extern \"C\" fn parabiont_{symbol}_free({symbol}: Option<Box<parabiont_{symbol}>>) {{ drop({symbol}); }}\n"
    )
}

fn shim(interface: &Interface, operation: &Operation) -> String {
    let (options, direct): (Vec<_>, Vec<_>) = operation.parameters.iter().partition(|it| it.is_in_options());
    let (mut declared, mut converted): (String, String) = direct.into_iter().map(argument).unzip();
    if operation.has_options() {
        declared += "options: *const c_char, options_len: usize,";
        converted += &read_options(&options);
    }
    let out = |kind: &str| format!("out: Option<&mut MaybeUninit<*mut parabiont_{kind}>>,");
    let (out, wrapper) = match &operation.result.kind {
        Kind::Nothing => (String::new(), "run(".into()),
        Kind::Handle(name) => (out(&snake(name)), "make(out, ".into()),
        Kind::Json(_) => (out("buffer"), format!("answer::<{}>(out, ", operation.result.inner_type())),
        _ => (out("buffer"), "make(out, ".into()),
    };
    format!(
        "\n{doc}{cfg}#[unsafe(no_mangle)]\n#[must_use]
        pub unsafe extern \"C\" fn parabiont_{symbol}({declared} {out} err: Option<&mut MaybeUninit<*mut parabiont_error>>)
        -> parabiont_status {{ {wrapper} err, || {{ {converted} {body} }}) }}\n",
        doc = wrapped("/// ", &doc(interface, operation)),
        cfg = if operation.needs_store { IF_STORE } else { "" },
        symbol = operation.symbol(),
        body = operation.body,
    )
}

/// How an argument is declared, and the statement that checks it.
fn argument(Parameter { name, kind, .. }: &Parameter) -> (String, String) {
    let handle = |kind| format!("{name}: Option<&parabiont_{}>,", snake(kind));
    let span = |element, reader| {
        let converted = format!("let {name} = boundary::{reader}({name}, {name}_len, \"{name}\")?;");
        (format!("{name}: *const {element}, {name}_len: usize,"), converted)
    };
    match kind {
        Kind::Handle(kind) => (handle(kind), format!("let {name} = need({name}, \"{name}\")?;")),
        Kind::OptionalHandle(kind) => (handle(kind), format!("let {name} = {name}.map(|handle| &**handle);")),
        Kind::Document => span("c_char", "bytes"),
        Kind::Text => span("c_char", "text"),
        Kind::Path => span("c_char", "path"),
        Kind::Raw => span("u8", "slice"),
        Kind::Time => (format!("{name}: i64,"), String::new()),
        Kind::Seconds => (format!("{name}: u32,"), String::new()),
        Kind::Bool => (format!("{name}: bool,"), String::new()),
        _ => panic!("{name} has a type that only a result can have"),
    }
}

fn read_options(parameters: &[&Parameter]) -> String {
    let declare = |it: &Parameter, value: &str| format!("let {}: {} = {value}?;", it.name, it.inner_type());
    if let [only @ Parameter { kind: Kind::Options(_), .. }] = parameters {
        return declare(only, "boundary::options(options, options_len)");
    }
    let mut out = "let mut keys = Keys::parse(options, options_len)?;".to_owned();
    for key in parameters.iter().filter(|it| matches!(it.kind, Kind::Key(_))) {
        out += &declare(key, &format!("keys.take(\"{}\")", key.name));
    }
    let rest = parameters.iter().find(|it| matches!(it.kind, Kind::Options(_)));
    out + &rest.map_or("keys.finish()?;".into(), |rest| declare(rest, "keys.rest()"))
}

fn doc(interface: &Interface, operation: &Operation) -> String {
    let mut doc = operation.doc();
    for parameter in &operation.parameters {
        if let Kind::OptionalHandle(_) = parameter.kind {
            write!(doc, " `{}` may be NULL.", parameter.name).unwrap();
        }
    }
    match &operation.result.kind {
        Kind::Json(kind) => write!(doc, "\nResult: {}.", spell(kind)).unwrap(),
        Kind::Text | Kind::FileText => doc += "\nResult: the text itself, not JSON.",
        _ => {}
    }
    if operation.has_options() {
        doc += "\nOptions:";
        for field in operation.parameters.iter().flat_map(|parameter| interface.keys_of(parameter)) {
            write!(doc, "\n- {}", describe(&field)).unwrap();
        }
    }
    doc
}

fn describe(field: &Field) -> String {
    let kind = match &field.kind {
        Type::Nullable(present) if !field.is_required => present,
        kind => kind,
    };
    format!("{}{} ({}) {}", field.key, if field.is_required { "" } else { "?" }, spell(kind), field.doc)
}

fn spell(kind: &Type) -> String {
    match kind {
        Type::Text | Type::Path => "string".into(),
        Type::Signed => "signed object, as a string".into(),
        Type::Signature => "base64".into(),
        Type::Bool => "boolean".into(),
        Type::Size | Type::Number => "integer".into(),
        Type::Json => "JSON".into(),
        Type::Error => "as parabiont_error_json".into(),
        Type::Words(name) | Type::Record(name) => name.clone(),
        Type::List(each) => format!("list of {}", spell(each)),
        Type::Page(each) => format!("page of {}", spell(each)),
        Type::Nullable(present) => format!("{} or null", spell(present)),
    }
}

pub fn header(interface: &Interface) -> String {
    let mut config = cbindgen::Config::from_file("generate/cbindgen.toml").expect("cbindgen.toml is valid");
    config.header = config.header.map(|rules| format!("// {NOTICE}\n{rules}"));
    config.after_includes = config.after_includes.map(|features| features + &reasons(interface));
    config.trailer = Some(glossary(interface));
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate();
    let mut header = Vec::new();
    bindings.expect("cbindgen reads src/ffi").write(&mut header);
    String::from_utf8(header).expect("the header is UTF-8")
}

fn reasons(interface: &Interface) -> String {
    let reasons =
        interface.shapes.words.iter().find(|words| words.name == "Reason").expect("errors have one");
    let mut out =
        "\n\n// What parabiont_error_reason gives, for strcmp. Later versions may add more.\n".to_owned();
    for reason in &reasons.variants {
        let (doc, name) = (wrapped("// ", &reason.doc), snake(&reason.name).to_uppercase());
        write!(out, "\n{doc}#define PARABIONT_REASON_{name} \"{}\"", reason.word).unwrap();
    }
    out
}

/// The results and words that the functions' comments name.
fn glossary(interface: &Interface) -> String {
    let mut out = "The JSON results.".to_owned();
    for record in interface.shapes.records.iter().filter(|record| record.is_result) {
        write!(out, "\n\n{}: {}", record.name, record.doc).unwrap();
        record.fields.iter().for_each(|field| write!(out, "\n- {}", describe(field)).unwrap());
    }
    for words in interface.shapes.words.iter().filter(|words| words.name != "Reason") {
        write!(out, "\n\n{}: {}", words.name, words.doc).unwrap();
        words
            .variants
            .iter()
            .for_each(|variant| write!(out, "\n- \"{}\" {}", variant.word, variant.doc).unwrap());
    }
    wrapped("// ", &out).trim_end().to_owned()
}
