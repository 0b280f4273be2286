//! The JSON Schema of the candidates that one policy lets through.

use serde_json::{Value, json};

use super::handle::Policy;

impl Policy {
    /// The JSON Schema of a candidate with this policy's topics, kinds, labels and limits.
    ///
    /// It suits the structured-output modes of model APIs: every field is required, no other is allowed,
    /// and there are no references. The descriptions repeat the limits, for an API that drops those.
    pub fn candidate_schema(&self) -> Value {
        let (items, chars) = (self.max_items(), self.max_item_chars());
        let (required, denied) = (self.required_labels().collect::<Vec<_>>(), self.denied_labels());
        let mut labels: Vec<_> = required.iter().copied().chain(denied.iter().map(String::as_str)).collect();
        labels.sort_unstable();
        labels.dedup();
        let about_labels = format!(
            "Always give {}. Add any of {} that applies, which keeps the item from being shared.",
            required.join(", "),
            denied.join(", ")
        );
        let item = json!({
            "type": "object",
            "additionalProperties": false,
            "required": ["id", "kind", "topic", "labels", "text"],
            "properties": {
                "id": {
                    "type": "string",
                    "pattern": "^[A-Za-z0-9-]{1,64}$",
                    "description": "A short name that no other item has: letters, digits and hyphens.",
                },
                "kind": { "type": "string", "enum": self.kinds() },
                "topic": { "type": "string", "enum": self.topics() },
                "labels": {
                    "type": "array",
                    "items": { "type": "string", "enum": labels },
                    "minItems": 1,
                    "maxItems": 20,
                    "description": about_labels,
                },
                "text": {
                    "type": "string",
                    "minLength": 1,
                    "maxLength": chars,
                    "description": format!("The note itself, in at most {chars} characters, with no secrets."),
                },
            },
        });
        json!({
            "title": "Candidate",
            "description": "Notes to hand to another agent.",
            "type": "object",
            "additionalProperties": false,
            "required": ["version", "items"],
            "properties": {
                "version": { "type": "string", "enum": ["parabiont-candidate/v0.1"] },
                "items": {
                    "type": "array",
                    "items": item,
                    "minItems": 1,
                    "maxItems": items,
                    "description": format!("1 to {items} items."),
                },
            },
        })
    }
}
