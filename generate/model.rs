//! What the table of operations is written in.

use std::marker::PhantomData;

use schemars::JsonSchema;

use crate::shapes::{Field, Shapes, Type};
use crate::words::{plain, snake};

#[derive(Default)]
pub struct Interface {
    pub handles: Vec<Handle>,
    pub operations: Vec<Operation>,
    pub shapes: Shapes,
}

pub struct Handle {
    pub name: &'static str,
    pub doc: String,
    pub needs_store: bool,
}

pub struct Operation {
    /// The handle or other type that it belongs to, or `Library`.
    pub owner: &'static str,
    pub verb: &'static str,
    pub attributes: &'static [(&'static str, &'static str)],
    pub parameters: Vec<Parameter>,
    pub result: Parameter,
    /// The Rust expression that does the work.
    pub body: &'static str,
    pub needs_store: bool,
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    /// The type as the table spells it.
    pub spelled: &'static str,
}

/// How a value crosses the C ABI.
#[derive(PartialEq)]
pub enum Kind {
    Nothing,
    Handle(&'static str),
    OptionalHandle(&'static str),
    Document,
    Text,
    FileText,
    Path,
    Raw,
    Time,
    Seconds,
    Bool,
    Key(Type),
    Options(Type),
    Json(Type),
}

pub trait Crosses {
    fn kind(shapes: &mut Shapes) -> Kind;
}

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Crosses for $name {
            fn kind(_: &mut Shapes) -> Kind {
                Kind::$name
            }
        }
    )+};
}

markers! {
    /// A signed object or another document, as bytes.
    Document,
    Text,
    /// A result that is text in Python, and bytes for a file in Go.
    FileText,
    Path,
    /// The bytes of a key.
    Raw,
    Time,
    Seconds,
    Bool,
    Nothing,
}

/// An argument of the bindings, which C takes as one key of its options.
pub struct Key<T>(PhantomData<T>);
/// The rest of the options: keywords in Python, and a struct in Go.
pub struct Options<T>(PhantomData<T>);
/// A result that C gives as JSON.
pub struct Json<T>(PhantomData<T>);

impl<T: JsonSchema> Crosses for Key<T> {
    fn kind(shapes: &mut Shapes) -> Kind {
        Kind::Key(shapes.add_option::<T>())
    }
}

impl<T: JsonSchema> Crosses for Options<T> {
    fn kind(shapes: &mut Shapes) -> Kind {
        Kind::Options(shapes.add_option::<T>())
    }
}

impl<T: JsonSchema> Crosses for Json<T> {
    fn kind(shapes: &mut Shapes) -> Kind {
        Kind::Json(shapes.add_result::<T>())
    }
}

/// Declares the handles. One without a doc comment is written by hand in `src/ffi`.
macro_rules! handles {
    ($interface:ident, needs_store: $needs_store:literal; $($(#[doc = $doc:literal])* $name:ident,)+) => {$(
        impl Crosses for $name {
            fn kind(_: &mut Shapes) -> Kind {
                Kind::Handle(stringify!($name))
            }
        }

        impl Crosses for Option<$name> {
            fn kind(_: &mut Shapes) -> Kind {
                Kind::OptionalHandle(stringify!($name))
            }
        }

        let doc = $crate::words::plain(concat!($($doc, "\n"),*));
        $interface.handles.push(Handle { name: stringify!($name), doc, needs_store: $needs_store });
    )+};
}

macro_rules! operations {
    ($interface:ident, needs_store: $needs_store:literal; $($owner:ident {$(
        $(#[$key:ident = $value:literal])*
        $verb:ident($($name:ident: $type:ty),*) -> $result:ty = $body:expr;
    )+})+) => {$($(
        let shapes = &mut $interface.shapes;
        let operation = Operation {
            owner: stringify!($owner),
            verb: stringify!($verb),
            attributes: &[$((stringify!($key), $value)),*],
            parameters: vec![$(Parameter::of::<$type>(stringify!($name), stringify!($type), shapes)),*],
            result: Parameter::of::<$result>("out", stringify!($result), shapes),
            body: stringify!($body),
            needs_store: $needs_store,
        };
        $interface.operations.push(operation);
    )+)+};
}

pub(crate) use {handles, operations};

impl Parameter {
    pub fn of<T: Crosses>(name: &'static str, spelled: &'static str, shapes: &mut Shapes) -> Self {
        Self { name, kind: T::kind(shapes), spelled }
    }

    /// The `T` of `Key<T>`, `Options<T>` or `Json<T>`.
    pub fn inner_type(&self) -> &str {
        self.spelled.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).expect("it is generic")
    }

    pub fn is_in_options(&self) -> bool {
        matches!(self.kind, Kind::Key(_) | Kind::Options(_))
    }
}

impl Operation {
    /// The C function's name, without `parabiont_`.
    pub fn symbol(&self) -> String {
        if self.owner == "Library" {
            self.verb.into()
        } else {
            format!("{}_{}", snake(self.owner), self.verb)
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&'static str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }

    pub fn doc(&self) -> String {
        let lines = self.attributes.iter().filter(|(key, _)| *key == "doc").map(|(_, line)| line.trim());
        plain(&lines.collect::<Vec<_>>().join("\n"))
    }

    pub fn is_method(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.kind == Kind::Handle(self.owner))
    }

    pub fn has_options(&self) -> bool {
        self.parameters.iter().any(Parameter::is_in_options)
    }
}

impl Interface {
    /// The keys that a parameter puts into the options.
    pub fn keys_of(&self, parameter: &Parameter) -> Vec<Field> {
        match &parameter.kind {
            Kind::Options(Type::Record(name)) => self.shapes.record(name).fields.clone(),
            Kind::Key(kind) => {
                let is_required = !matches!(kind, Type::Nullable(_));
                vec![Field {
                    key: parameter.name.into(),
                    doc: String::new(),
                    kind: kind.clone(),
                    is_required,
                    holds_text: false,
                }]
            }
            _ => Vec::new(),
        }
    }
}
