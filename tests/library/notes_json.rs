//! Chats, a model's items and delta files into items.

use parabiont::{Candidate, Kind, NotesOptions, Reason, Result, WithholdReason};
use serde_json::{Value, json};

use crate::common::*;

fn read(notes: impl ToString) -> Result<Candidate> {
    Candidate::from_notes(notes.to_string(), &starter(), &NotesOptions::default())
}

fn left_out(candidate: &Candidate) -> [usize; 4] {
    let counts = candidate.report().left_out;
    [counts.system, counts.tool, counts.thinking, counts.other]
}

#[test]
fn an_openai_chat_gives_what_user_and_assistant_said() {
    let messages = [
        json!({"role": "system", "content": "Be brief."}),
        json!({"role": "user", "content": [{"type": "text", "text": "When?"}, {"type": "image_url", "image_url": {}}]}),
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "a"}]}),
        json!({"role": "tool", "content": "calendar"}),
        json!({"role": "assistant", "content": "<think>Hm.</think>Mondays."}),
    ];
    let lines = messages.each_ref().map(Value::to_string).join("\n");
    for notes in [json!(messages).to_string(), json!({"messages": messages}).to_string(), lines] {
        let candidate = read(notes).unwrap();
        assert_eq!(ids(&candidate), ["user-2", "assistant-5"]);
        assert_eq!(texts(&candidate), ["When?", "Mondays."]);
        assert_eq!(left_out(&candidate), [1, 2, 1, 1]);
    }
}

#[test]
fn an_anthropic_chat_leaves_out_thinking_and_tool_results() {
    let candidate = read(json!({"system": "Be brief.", "messages": [
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Hm."},
            {"type": "text", "text": "I will look."},
            {"type": "tool_use", "name": "calendar", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "private"}]}]},
    ]}))
    .unwrap();
    assert_eq!((texts(&candidate), left_out(&candidate)), (vec!["I will look."], [1, 2, 1, 0]));
}

#[test]
fn a_models_spelling_is_forgiven_and_its_topic_is_never_changed() {
    let items = json!({"Items": [
        {"ID": "release_branch", "Kind": "Decision", "Topic": "Release", "Labels": "Technical", "Text": "Cut."},
        {"topic": "Team Lunch", "text": "Noon."},
    ]});
    let candidate = read(format!("```json\n{items:#}\n```\n")).unwrap();
    assert_eq!(ids(&candidate), ["release-branch", "item-2"]);
    assert_eq!(candidate.items()[0].item.kind, Kind::Decision);
    assert_eq!(candidate.items()[1].item.topic.as_str(), "team-lunch");
    let [None, Some(withheld)] = &starter().objections(&candidate)[..] else { panic!("only the second") };
    assert_eq!(withheld.reason, WithholdReason::TopicNotAllowed);
    assert!(withheld.advice.contains("[notes, architecture, release, testing]"));
}

#[test]
fn all_of_a_models_errors_come_at_once() {
    let error = read(json!([{"kind": "idea", "text": "A.", "priority": 1}, {"text": "B."}, {"labels": 3}]))
        .unwrap_err();
    assert_eq!(error.reason(), Reason::CandidateInvalid);
    assert_eq!(error.detail("problems").unwrap().as_array().unwrap().len(), 4);
    for problem in
        ["item 1: kind", "item 1: the field `priority`", "item 3: labels", "item 3: it has no text"]
    {
        assert!(error.message().contains(problem), "{error}");
    }
}

#[test]
fn a_second_list_of_labels_cannot_undo_the_first() {
    for second in ["labels", "Labels"] {
        let notes = format!(r#"[{{"text": "A.", "labels": ["personal"], "{second}": ["technical"]}}]"#);
        assert_eq!(reason(read(notes)), Reason::CandidateInvalid);
    }
}

#[test]
fn a_delta_gives_its_items_and_tells_the_reviewer_where_they_came_from() {
    let candidate = read(DELTA).unwrap();
    assert_eq!((ids(&candidate), texts(&candidate)), (vec!["flaky"], vec!["The upload test is fixed."]));
    let remarks: Vec<_> = candidate.report().remarks.iter().map(|remark| remark.text.as_str()).collect();
    assert!(remarks[0].starts_with("proposed by builder"));
    assert_eq!(remarks[1..], ["confidence: verified", "from: run 12", "supersedes: upload"]);
    assert!(!candidate.to_json().contains("run 12"));
    for (pointer, wrong) in
        [("/status", "approved"), ("/created_at", "today"), ("/items/0/confidence", "high")]
    {
        assert_eq!(reason(read(edited(DELTA, pointer, wrong))), Reason::CandidateInvalid, "{pointer}");
    }
}

const DELTA: &str = include_str!("../vectors/delta.json");

#[test]
fn the_candidate_schema_has_the_policys_limits_and_suits_strict_output() {
    let schema = policy().candidate_schema();
    let (list, item) = (&schema["properties"]["items"], &schema["properties"]["items"]["items"]);
    assert_eq!(item["properties"]["topic"]["enum"], json!(["architecture", "release", "testing"]));
    assert_eq!(item["properties"]["kind"]["enum"], json!(["fact", "decision", "task"]));
    assert_eq!((&list["maxItems"], &item["properties"]["text"]["maxLength"]), (&json!(5), &json!(200)));
    for object in [&schema, item] {
        let (fields, required) =
            (object["properties"].as_object().unwrap(), object["required"].as_array().unwrap());
        assert!(fields.keys().all(|field| required.contains(&json!(field))));
        assert_eq!(object["additionalProperties"], false);
    }
}
