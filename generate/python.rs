//! Python's prototypes, result types and forwarding methods.

use std::fmt::Write;

use regex::Regex;

use crate::model::{Interface, Kind, Operation, Parameter};
use crate::shapes::{Field, Record, Type};
use crate::words::{NOTICE, camel, wrapped};

/// Handles to which a class of their own name, written by hand, adds more.
const EXTENDED: &[(&str, &str)] = &[
    ("Candidate", "_candidate"),
    ("Handover", "_receiver"),
    ("Home", "_home"),
    ("Node", "_node"),
    ("Receiver", "_receiver"),
    ("Store", "_store"),
    ("Verifier", "_verifier"),
    ("Capsule", "_capsule"),
    ("Refusals", "_page"),
];
const PRIVATE: &[&str] = &[
    "BatchResult",
    "CandidateDescription",
    "Class",
    "Cleared",
    "HomeDescription",
    "PolicyDescription",
    "Surface",
    "VerifierBuilder",
    "Watcher",
    "Refusals",
];

/// Fields whose type does not follow from the schema.
const FIELDS: [(&str, &str, &str); 3] = [
    ("Decision", "bond_id", "str"),
    ("Entry", "record", "dict[str, Any] | None"),
    ("Receipt", "reason", "Reason | None"),
];

/// What the repr of a handle shows.
const SHOWN: [(&str, &str); 2] =
    [("Policy", r#"("policy_id", "audience", "purpose")"#), ("PublicKey", r#"("fingerprint",)"#)];

const METHODS: &[(&str, &str)] = &[
    ("Packed", "def __bytes__(self) -> bytes:\n        return self.envelope"),
    ("Sealed", "def __bytes__(self) -> bytes:\n        return self.parcel"),
    ("Rendering", "def __str__(self) -> str:\n        return self.text"),
    (
        "Notification",
        "def to_json(self) -> bytes:\n        \"\"\"The notification, to be sent.\"\"\"\n        \
         return json.dumps(self._asdict() | {\"metadata\": self.metadata._asdict()}).encode()",
    ),
];

/// The header's constants, handles, structs and functions, in ctypes.
pub fn prototypes(header: &str) -> String {
    let code = Regex::new("//.*|PARABIONT_MUST_USE").unwrap().replace_all(header, "");
    let all = |pattern| {
        Regex::new(pattern).unwrap().captures_iter(&code).map(|it| it.extract::<2>().1).collect::<Vec<_>>()
    };
    let declarations = |list: &str, separator| -> Vec<(String, String)> {
        let split = |it: &str| it.rfind([' ', '*']).map(|at| (it[at + 1..].to_owned(), ctype(&it[..=at])));
        list.split(separator).filter_map(|it| split(it.trim())).collect()
    };

    let mut out = format!(
        "# {NOTICE}\n\"\"\"include/parabiont.h, in ctypes.\"\"\"\n
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any\n\nfrom ._owned import Owned\n\n"
    );
    for [name, number] in all(r"#define PARABIONT_(ABI|FEATURE_\w+) (\d+)") {
        writeln!(out, "{name} = {number}").unwrap();
    }
    for [name, _] in all(r"typedef struct parabiont_(\w+) (\w+);") {
        writeln!(out, "class {}(Owned):\n    symbol = \"{name}\"", camel(name)).unwrap();
    }
    for [body, name] in all(r"(?s)typedef struct \{(.*?)\} parabiont_(\w+);") {
        // A string with a length stays an address, since c_char_p would cut it at the first NUL.
        let field = |(name, kind): (String, String)| {
            format!("(\"{name}\", {}),", kind.replace("c_char_p", "c_void_p"))
        };
        let fields: String = declarations(body, ';').into_iter().map(field).collect();
        writeln!(out, "class {}(Structure):\n    _fields_ = ({})", camel(name), fields.trim_end_matches(','))
            .unwrap();
    }
    out += "# Each function without its prefix: the result's type, then those of the parameters.\n";
    out += "PROTOTYPES: dict[str, tuple[Any, ...]] = {\n";
    for [head, parameters] in all(r"(?m)^([\w *]+parabiont_\w+)\(([^)]*)\);") {
        let [(name, result)] = &declarations(head, ',')[..] else { panic!("{head} is no declaration") };
        let kinds: Vec<_> = declarations(parameters, ',').into_iter().map(|(_, kind)| kind).collect();
        writeln!(out, "\"{}\": ({result}, {}),", name.trim_start_matches("parabiont_"), kinds.join(", "))
            .unwrap();
    }
    out + "}\n"
}

fn ctype(spelled: &str) -> String {
    let name = spelled.replace("const ", "").replace(['*', ' '], "");
    let (kind, pointers_in_it) = match name.strip_prefix("parabiont_").unwrap_or(&name) {
        "void" => ("None".into(), 0),
        "char" | "uint8_t" => ("c_char_p".into(), 1),
        "status" => ("c_int32".into(), 0),
        "size_t" | "bool" => (format!("c_{name}"), 0),
        "int64_t" | "uint32_t" => (format!("c_{}", name.trim_end_matches("_t")), 0),
        plain @ ("str" | "item" | "withheld" | "revocation") => (camel(plain), 0),
        handle => (camel(handle), 1),
    };
    if spelled.matches('*').count() > pointers_in_it { format!("POINTER({kind})") } else { kind }
}

pub fn types(interface: &Interface) -> String {
    let shapes = &interface.shapes;
    let records: Vec<_> =
        shapes.records.iter().filter(|it| it.is_result && extension(&it.name).is_none()).collect();
    let names =
        shapes.words.iter().map(|words| &*words.name).chain(records.iter().map(|record| &*record.name));
    let mut out = format!(
        "# {NOTICE}
\"\"\"What calls return: frozen, and read by name. Signed objects are bytes, and times are Unix seconds.\"\"\"\n
import json\nfrom typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias\n
if TYPE_CHECKING:\n    from ._errors import Error\n\n{}\n",
        exports(names)
    );
    for words in &shapes.words {
        let listed: Vec<_> = words.variants.iter().map(|variant| format!("\"{}\"", variant.word)).collect();
        writeln!(
            out,
            "{}: TypeAlias = Literal[{}]\n{}",
            words.name,
            listed.join(", "),
            docstring("", &words.doc)
        )
        .unwrap();
    }
    out.extend(records.into_iter().map(named_tuple));
    out
}

fn named_tuple(Record { name, doc, fields, .. }: &Record) -> String {
    let mut out = format!("class {name}(NamedTuple):\n{}\n", docstring("    ", doc));
    for field in fields {
        let special = FIELDS.iter().find(|it| (it.0, it.1) == (name, &field.key));
        let kind = special.map_or_else(|| result_type(&field.kind), |it| it.2.into());
        let kind = if kind.starts_with("Error") { format!("\"{kind}\"") } else { kind };
        write!(out, "    {}: {kind}\n{}", field.key, docstring("    ", &field.doc)).unwrap();
    }
    if fields.iter().any(|field| field.holds_text) {
        let shown: String = fields
            .iter()
            .filter(|it| !it.holds_text)
            .map(|it| format!("{0}={{self.{0}!r}}, ", it.key))
            .collect();
        let doc = docstring("        ", "Leaves out item text, since a log is beyond a withdrawal's reach.");
        writeln!(out, "    def __repr__(self) -> str:\n{doc}        return f\"{name}({shown}...)\"").unwrap();
    }
    METHODS.iter().filter(|it| it.0 == name).for_each(|(_, method)| writeln!(out, "    {method}").unwrap());
    out
}

fn result_type(kind: &Type) -> String {
    match kind {
        Type::Text | Type::Path => "str".into(),
        Type::Signed | Type::Signature => "bytes".into(),
        Type::Bool => "bool".into(),
        Type::Size | Type::Number => "int".into(),
        Type::Json => "dict[str, Any]".into(),
        Type::Error => "Error".into(),
        Type::Words(name) | Type::Record(name) => name.clone(),
        Type::List(each) => format!("tuple[{}, ...]", result_type(each)),
        Type::Page(each) => format!("Page[{}]", result_type(each)),
        Type::Nullable(present) => format!("{} | None", result_type(present)),
    }
}

fn argument_type(kind: &Type) -> String {
    match kind {
        Type::Path => "StrPath".into(),
        Type::Signed => "Document".into(),
        Type::Record(name) => format!("{name} | Document"),
        Type::List(each) => format!("Iterable[{}]", argument_type(each)),
        Type::Nullable(present) => format!("{} | None", argument_type(present)),
        other => result_type(other),
    }
}

pub fn operations(interface: &Interface) -> String {
    let of = |owner: &'static str| {
        interface.operations.iter().filter(move |it| it.owner == owner && name_of(it).is_some())
    };
    let classes: Vec<_> =
        interface.handles.iter().filter(|it| of(it.name).count() > 0 || it.name == "Verifier").collect();
    let is_function = |it: &&Operation| interface.handles.iter().all(|handle| handle.name != it.owner);
    let functions: Vec<_> = interface.operations.iter().filter(is_function).collect();
    let names = classes.iter().map(|handle| handle.name).filter(|name| extension(name).is_none());

    let mut out = format!(
        "# {NOTICE}\n# mypy: warn-return-any=False\n# ruff: noqa: I001
\"\"\"The calls that only forward to the library.\"\"\"\n\nfrom __future__ import annotations\n
from collections.abc import Iterable\nfrom functools import cached_property\nfrom typing import TYPE_CHECKING, Any, Self\n
from . import _arguments, _calls, _prototypes\nfrom ._abi import lib\nfrom ._arguments import Document, StrPath
from ._page import Page, Refusals\nfrom ._types import *\nfrom ._types import CandidateDescription, Cleared, HomeDescription, PolicyDescription, Surface\n
if TYPE_CHECKING:\n"
    );
    for (name, module) in
        EXTENDED.iter().filter(|(name, _)| !["Candidate", "Home", "Node", "Refusals"].contains(name))
    {
        writeln!(out, "    from .{module} import {name}").unwrap();
    }
    out += &exports(names.chain(functions.iter().filter_map(|it| name_of(it))));
    for handle in classes {
        let (name, doc) = (handle.name, docstring("    ", &handle.doc));
        match extension(name) {
            Some(_) => writeln!(out, "class {name}Operations(_calls.Handle):\n{doc}"),
            None => writeln!(out, "class {name}(_calls.Handle, owns=_prototypes.{name}):\n{doc}"),
        }
        .unwrap();
        out.extend(SHOWN.iter().filter(|it| it.0 == name).map(|it| format!("    _shown = {}\n", it.1)));
        for line in of(name).map(|operation| function(interface, operation, true)).collect::<String>().lines()
        {
            writeln!(out, "    {line}").unwrap();
        }
    }
    out.extend(functions.into_iter().map(|operation| function(interface, operation, false)));
    out + &flags(interface.shapes.record("ReceiverFlags"))
}

fn function(interface: &Interface, operation: &Operation, in_class: bool) -> String {
    let name = name_of(operation).expect("it has one");
    let makes_its_own = operation.result.kind == Kind::Handle(operation.owner);
    let (decorator, first) = match name {
        "@*" => ("@cached_property\n", "self"),
        _ if name.starts_with('@') => ("@property\n", "self"),
        _ if name == "__init__" || operation.is_method() => ("", "self"),
        _ if makes_its_own => ("@classmethod\n", "cls"),
        _ if in_class => ("@staticmethod\n", ""),
        _ => ("", ""),
    };
    let call = format!("lib.{}, {}", operation.symbol(), arguments(interface, operation));
    let (returns, body) = match &operation.result.kind {
        Kind::Nothing => ("None".into(), format!("_calls.call({call})")),
        Kind::Handle(kind) => {
            let made = format!("_calls.make(_prototypes.{kind}, {call})");
            match (name, *kind) {
                ("__init__", _) => ("None".into(), format!("self._owned = {made}")),
                _ if makes_its_own => ("Self".into(), format!("return {first}._of({made})")),
                _ => (kind.to_string(), format!("return _calls.wrap({made})")),
            }
        }
        Kind::Json(Type::Page(each)) => {
            (format!("Page[{}]", result_type(each)), listing("Page", each, &call))
        }
        Kind::Json(Type::Record(name)) if name == "Refusals" => {
            (name.clone(), listing(name, &Type::Json, &call))
        }
        Kind::Json(kind) => {
            (result_type(kind), format!("return _calls.answer({}, {call})", result_type(kind)))
        }
        Kind::Document => ("bytes".into(), format!("return _calls.fetch({call})")),
        _ => ("str".into(), format!("return _calls.fetch({call}).decode()")),
    };

    let (signature, notes) = signature(interface, operation, first);
    let doc = docstring("    ", (operation.doc() + "\n" + &notes).trim_end());
    let own_name = if name == "@*" { "_described" } else { name.trim_start_matches('@') };
    let mut out = format!("{decorator}def {own_name}({signature}) -> {returns}:\n{doc}    {body}\n\n");
    for Field { key, kind, doc, .. } in
        (name == "@*").then(|| &interface.shapes.record(&returns).fields).into_iter().flatten()
    {
        let (kind, doc) = (result_type(kind), docstring("    ", doc));
        writeln!(out, "@property\ndef {key}(self) -> {kind}:\n{doc}    return self._described.{key}\n")
            .unwrap();
    }
    out
}

fn listing(page: &str, each: &Type, call: &str) -> String {
    format!("return {page}._fetch({}, lambda after: _calls.fetch({call}), after, limit)", result_type(each))
}

/// The parameters, and a line on each option.
fn signature(interface: &Interface, operation: &Operation, first: &str) -> (String, String) {
    let mut positional: Vec<_> = (!first.is_empty()).then(|| first.to_owned()).into_iter().collect();
    let (mut keywords, mut notes) = (Vec::new(), String::new());
    for parameter @ Parameter { name, kind, .. } in
        &operation.parameters[usize::from(operation.is_method())..]
    {
        match kind {
            Kind::Handle(handle) => positional.push(format!("{name}: {handle}")),
            Kind::OptionalHandle(handle) => positional.push(format!("{name}: {handle} | None = None")),
            Kind::Document => positional.push(format!("{name}: Document")),
            Kind::Text => positional.push(format!("{name}: str")),
            Kind::Path => positional.push(format!("{name}: StrPath")),
            Kind::Raw => positional.push(format!("{name}: bytes")),
            Kind::Time | Kind::Seconds => positional.push(format!("{name}: int")),
            Kind::Bool => keywords.push(format!("{name}: bool = False")),
            _ => {}
        }
        for field in interface.keys_of(parameter) {
            let default = match field.kind {
                Type::Nullable(_) => " = None",
                _ if field.is_required => "",
                Type::Bool => " = False",
                Type::List(_) => " = ()",
                _ => " = 0",
            };
            let is_positional = default.is_empty()
                || matches!(kind, Kind::Key(_))
                || operation.attribute("python_positional") == Some(&field.key);
            let declared = format!("{}: {}{default}", field.key, argument_type(&field.kind));
            if is_positional { &mut positional } else { &mut keywords }.push(declared);
            if !field.doc.is_empty() {
                write!(notes, "\n- `{}`: {}", field.key, field.doc).unwrap();
            }
        }
    }
    positional.extend((!keywords.is_empty()).then(|| "*".to_owned()));
    ([positional, keywords].concat().join(", "), notes)
}

/// The arguments of the C function, less those that it writes.
fn arguments(interface: &Interface, operation: &Operation) -> String {
    let convert = |(at, Parameter { name, kind, .. }): (usize, &Parameter)| {
        Some(match kind {
            _ if at == 0 && operation.is_method() => "self._pointer".into(),
            Kind::Handle(handle) => format!("_calls.pointer({name}, _prototypes.{handle}, \"{name}\")"),
            Kind::OptionalHandle(handle) => {
                format!(
                    "None if {name} is None else _calls.pointer({name}, _prototypes.{handle}, \"{name}\")"
                )
            }
            Kind::Document => format!("*_arguments.document({name}, \"{name}\")"),
            Kind::Text => format!("*_arguments.text({name}, \"{name}\")"),
            Kind::Path => format!("*_arguments.path({name}, \"{name}\")"),
            Kind::Raw => format!("*_arguments.raw({name}, \"{name}\")"),
            Kind::Time => format!("_arguments.seconds({name}, \"{name}\")"),
            Kind::Seconds => format!("_arguments.whole({name}, \"{name}\", 0, 2**32 - 1)"),
            Kind::Bool => name.to_string(),
            _ => return None,
        })
    };
    let option = |Field { key, kind, .. }: Field| {
        let present = if let Type::Nullable(present) = kind { *present } else { kind };
        match present {
            Type::Signed => format!("{key}=_arguments.embedded({key}, \"{key}\")"),
            Type::Signature => format!("{key}=_arguments.base64({key}, \"{key}\")"),
            Type::Record(_) => format!("{key}=_arguments.record({key}, \"{key}\")"),
            _ => format!("{key}={key}"),
        }
    };
    let mut listed: Vec<_> = operation.parameters.iter().enumerate().filter_map(convert).collect();
    if operation.has_options() {
        let options: Vec<_> =
            operation.parameters.iter().flat_map(|it| interface.keys_of(it)).map(option).collect();
        listed.push(format!("*_arguments.options({})", options.join(", ")));
    }
    listed.join(", ")
}

/// The arguments of `argparse` for each flag.
fn flags(record: &Record) -> String {
    let mut out = "RECEIVER_FLAGS: dict[str, dict[str, Any]] = {\n".to_owned();
    for Field { key, doc, kind, is_required, .. } in &record.fields {
        let action = match kind {
            Type::Bool => "\"action\": \"store_true\", ",
            Type::List(_) => "\"action\": \"append\", ",
            Type::Nullable(present) if **present == Type::Number => "\"type\": int, ",
            _ => "",
        };
        let required = if *is_required { "\"required\": True, " } else { "" };
        writeln!(out, "\"{key}\": {{{action}{required}\"help\": {doc:?}}},").unwrap();
    }
    out + "}\n"
}

fn name_of(operation: &Operation) -> Option<&'static str> {
    Some(operation.attribute("python").unwrap_or(operation.verb)).filter(|name| !name.is_empty())
}

fn extension(name: &str) -> Option<&'static str> {
    EXTENDED.iter().find(|(extended, _)| *extended == name).map(|(_, module)| *module)
}

fn exports<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut public: Vec<_> = names.filter(|name| !PRIVATE.contains(name) && !name.starts_with('_')).collect();
    public.sort_unstable();
    format!("__all__ = {public:?}\n")
}

fn docstring(indent: &str, text: &str) -> String {
    let lines = wrapped(indent, text);
    match lines.trim() {
        "" => String::new(),
        one if !one.contains('\n') && !one.ends_with('"') => format!("{indent}\"\"\"{one}\"\"\"\n"),
        several => format!("{indent}\"\"\"{several}\n{indent}\"\"\"\n"),
    }
}
