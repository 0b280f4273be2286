//! Chat messages: an entry for each text of the user or the assistant.

use serde_json::Value;

use super::entry::{Entries, Entry};
use crate::context::LeftOut;
use crate::error::{Reason, Result};

pub(super) fn is_one(value: &Value) -> bool {
    messages(value).any(|message| message["role"].is_string())
}

/// The messages of a list, a request, a response or a log.
fn messages(value: &Value) -> impl Iterator<Item = &Value> {
    let lists = ["messages", "input", "output", "choices"].iter().filter_map(|key| value[key].as_array());
    let mut all: Vec<_> = value.as_array().into_iter().chain(lists).flatten().collect();
    if all.is_empty() {
        all.push(value);
    }
    all.into_iter().map(|entry| Some(&entry["message"]).filter(|inner| inner.is_object()).unwrap_or(entry))
}

pub(super) fn read(value: &Value) -> Result<Entries> {
    if !is_one(value) {
        return Err(
            Reason::CandidateInvalid.because("expected chat messages, each with a `role` and its `content`")
        );
    }
    let mut notes = Entries::default();
    let left_out = &mut notes.report.left_out;
    left_out.system += ["system", "instructions"].iter().filter(|&key| !value[key].is_null()).count();
    for (index, message) in messages(value).enumerate() {
        let role = message["role"].as_str().unwrap_or_default().to_lowercase();
        match role.as_str() {
            "user" | "human" | "assistant" | "ai" | "model" => {
                let entry = |text| Entry::new(format!("{role}-{}", index + 1), text);
                notes.entries.extend(texts(message, left_out).into_iter().map(entry));
            }
            "system" | "developer" => left_out.system += 1,
            "tool" | "function" => left_out.tool += 1,
            _ => count(message, left_out),
        }
    }
    Ok(notes)
}

/// The texts of a message. All else in it is counted.
fn texts(message: &Value, left_out: &mut LeftOut) -> Vec<String> {
    left_out.tool += message["tool_calls"].as_array().map_or(0, Vec::len)
        + usize::from(message["function_call"].is_object());
    left_out.thinking +=
        ["reasoning", "reasoning_content", "thinking"].iter().filter(|&key| !message[key].is_null()).count();
    let content =
        ["content", "parts", "text"].iter().map(|key| &message[key]).find(|content| !content.is_null());
    let parts = content
        .map_or(&[][..], |content| content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice));

    let mut texts = Vec::new();
    for part in parts {
        let is_text = part["thought"] != true
            && part["type"].as_str().is_none_or(|kind| ["text", "input_text", "output_text"].contains(&kind));
        match part.as_str().or(part["text"].as_str().filter(|_| is_text)) {
            Some(text) => texts.push(without_thinking(text, left_out).into()),
            None => count(part, left_out),
        }
    }
    texts
}

/// Some models put their thinking at the start of their text.
fn without_thinking<'a>(text: &'a str, left_out: &mut LeftOut) -> &'a str {
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>")] {
        if let Some(rest) = text.trim_start().strip_prefix(open) {
            left_out.thinking += 1;
            return rest.split_once(close).map_or("", |(_, answer)| answer);
        }
    }
    text
}

fn count(part: &Value, left_out: &mut LeftOut) {
    let kind = part["type"].as_str().unwrap_or_default();
    if kind.contains("thinking") || kind.contains("reasoning") || part["thought"] == true {
        left_out.thinking += 1;
    } else if kind.contains("tool") || kind.contains("call") {
        left_out.tool += 1;
    } else {
        left_out.other += 1;
    }
}
