//! The options and results, read from the JSON Schemas of their Rust types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::words::plain;

#[derive(Clone, PartialEq)]
pub enum Type {
    Text,
    Path,
    /// A signed object, which is a string in JSON and bytes in the bindings.
    Signed,
    Signature,
    Bool,
    /// A count of things in memory.
    Size,
    Number,
    /// Any JSON at all.
    Json,
    Error,
    Words(String),
    Record(String),
    List(Box<Type>),
    Page(Box<Type>),
    Nullable(Box<Type>),
}

#[derive(Clone)]
pub struct Field {
    pub key: String,
    pub doc: String,
    pub kind: Type,
    pub is_required: bool,
    /// It must stay out of logs.
    pub holds_text: bool,
}

pub struct Record {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
    pub is_result: bool,
}

/// An enum whose variants are words.
pub struct Words {
    pub name: String,
    pub doc: String,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    pub word: String,
    pub doc: String,
}

/// Every type that has been met. A record comes after those that it holds.
#[derive(Default)]
pub struct Shapes {
    pub records: Vec<Record>,
    pub words: Vec<Words>,
}

impl Shapes {
    pub fn add_option<T: JsonSchema>(&mut self) -> Type {
        self.add::<T>(false)
    }

    pub fn add_result<T: JsonSchema>(&mut self) -> Type {
        self.add::<T>(true)
    }

    pub fn record(&self, name: &str) -> &Record {
        self.records.iter().find(|record| record.name == name).expect("the record has been added")
    }

    fn add<T: JsonSchema>(&mut self, is_result: bool) -> Type {
        let settings = SchemaSettings::default();
        let settings = if is_result { settings.for_serialize() } else { settings.for_deserialize() };
        let mut generator = settings.into_generator();
        let schema = generator.subschema_for::<T>();
        Reader { shapes: self, definitions: generator.definitions(), is_result }.read(schema.as_value())
    }
}

struct Reader<'a> {
    shapes: &'a mut Shapes,
    definitions: &'a Map<String, Value>,
    is_result: bool,
}

impl Reader<'_> {
    fn read(&mut self, schema: &Value) -> Type {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.named(&reference.trim_start_matches("#/$defs/").replace("%20", " "));
        }
        if let Some(present) = schema["anyOf"].get(0) {
            return Type::Nullable(self.read(present).into());
        }
        let name = schema["type"].get(0).unwrap_or(&schema["type"]);
        let kind = match (name.as_str(), schema["format"].as_str()) {
            (Some("string"), Some("path")) => Type::Path,
            (Some("string"), Some("signed")) => Type::Signed,
            (Some("string"), _) => Type::Text,
            (Some("boolean"), _) => Type::Bool,
            (Some("integer"), Some("uint")) => Type::Size,
            (Some("integer"), _) => Type::Number,
            (Some("array"), _) => Type::List(self.read(&schema["items"]).into()),
            (None, _) => Type::Json,
            _ => panic!("the bindings have no type for {schema}"),
        };
        if schema["type"].is_array() { Type::Nullable(kind.into()) } else { kind }
    }

    fn named(&mut self, name: &str) -> Type {
        let schema = &self.definitions[name];
        match name {
            "Error" => Type::Error,
            "Signature" => Type::Signature,
            _ if name.starts_with("Page of ") => {
                Type::Page(self.read(&schema["properties"]["items"]["items"]).into())
            }
            _ if schema["x-variants"].is_array() => self.words(name, schema),
            _ if schema["type"] == "object" => self.record(name, schema),
            _ => self.read(schema),
        }
    }

    fn words(&mut self, name: &str, schema: &Value) -> Type {
        let variant = |(word, about): (&Value, &Value)| Variant {
            word: text(word),
            name: text(&about[0]),
            doc: text(&about[1]),
        };
        if self.shapes.words.iter().all(|known| known.name != name) {
            let variants =
                list(&schema["enum"]).iter().zip(list(&schema["x-variants"])).map(variant).collect();
            self.shapes.words.push(Words { name: name.into(), doc: text(&schema["x-about"]), variants });
        }
        Type::Words(name.into())
    }

    fn record(&mut self, name: &str, schema: &Value) -> Type {
        let field = |(key, property): (&String, &Value)| Field {
            key: key.clone(),
            doc: text(&property["description"]),
            kind: self.read(property),
            is_required: list(&schema["required"]).iter().any(|required| required == key),
            holds_text: property["x-holds-text"] == true,
        };
        let fields: Vec<_> = schema["properties"].as_object().into_iter().flatten().map(field).collect();
        let is_result = self.is_result;
        match self.shapes.records.iter_mut().find(|known| known.name == name) {
            // A record that goes both ways may leave out whatever either way may.
            Some(known) => {
                known.is_result |= is_result;
                known
                    .fields
                    .iter_mut()
                    .zip(fields)
                    .for_each(|(known, new)| known.is_required &= new.is_required);
            }
            None => self.shapes.records.push(Record {
                name: name.into(),
                doc: text(&schema["description"]),
                fields,
                is_result,
            }),
        }
        Type::Record(name.into())
    }
}

fn text(value: &Value) -> String {
    plain(value.as_str().unwrap_or_default())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
