//! Holding an authentic capsule over a disagreement, and acting on the answer.

use super::acceptance::{Decision, Held};
use super::arrival::{Arrival, SignerId};
use super::handle::Receiver;
use crate::context::{IssuerName, RelationshipId};
use crate::engine::damaged;
use crate::error::{Reason, Result};
use crate::ledger::{Closer, Disagreement, Fact, HeldCapsule, Ledger, Record, claimed, held_capsule};
use crate::objects::{Envelope, Member, SignedObject, Surface, Verdict};
use crate::store::Access;

impl Receiver {
    /// Answers an open question. A yes runs all of `accept` again, waiving only the recorded
    /// disagreement, and returns its decision; if that refuses, the question stays open.
    pub fn answer(&self, decision_ref: &str, yes: bool) -> Result<Option<Decision>> {
        // The inner result is that of the accept, whose refusal must be committed too.
        let written = self.store.write(Access::default(), |ledger| {
            let (question, _) = ledger.referenced(decision_ref)?;
            let waived = held_capsule(&question)?.disagreements.clone();
            match ledger.answer(&question.reference)? {
                Some(false) if !yes => return Ok(Ok(None)),
                Some(_) => {
                    return Err(Reason::AlreadySettled.because("the question has been answered already"));
                }
                None if !yes => return ledger.record_answer(&question, false).map(|()| Ok(None)),
                None => {}
            }
            let mut arrival = Arrival::new(&self.held_object(ledger, &question)?, "answer");
            arrival.waived = waived;
            let outcome = self.decide_and_record(ledger, &self.examine(arrival));
            if outcome.is_accepted_or_replay() {
                ledger.record_answer(&question, true)?;
            }
            Ok(outcome.into_result().map(Some))
        })?;
        written.value
    }

    fn held_object(&self, ledger: &mut Ledger<'_>, question: &Record) -> Result<Vec<u8>> {
        let held @ HeldCapsule { bond_id, expires_at, content_digest, .. } = held_capsule(question)?;
        if let Some(closure) = ledger.closure_of_held(held)? {
            return Err(closure.error(bond_id));
        }
        let object = self.text_of(ledger, question.seq, *expires_at)?;
        match SignedObject::parse(&object) {
            Ok(parsed) if parsed.content_digest() == *content_digest => Ok(object),
            _ => Err(damaged("the object held for this question is not the one that arrived")),
        }
    }

    /// Keeps a capsule under a question, which is asked unless it has been already.
    pub(super) fn hold(
        &self,
        ledger: &mut Ledger<'_>,
        arrival: &Arrival,
        envelope: &Envelope,
        signer: SignerId,
        relationship_id: Option<RelationshipId>,
        found: Vec<(Disagreement, String)>,
    ) -> Result<Held> {
        let (disagreements, causes): (_, Vec<_>) = found.into_iter().unzip();
        let held = HeldCapsule {
            decision: Verdict::Triage,
            bond_id: envelope.claims.bond_id,
            key: signer.key,
            content_digest: envelope.content_digest(),
            expires_at: envelope.claims.expires_at,
            relationship_id,
            disagreements,
            claimed_name: arrival.name.as_deref().map(|name| claimed(name, 200)),
            claimed_schema: arrival.schema.as_deref().map(|schema| claimed(schema, 64)),
        };
        let (question, receipt) = match ledger.question_about(&held)? {
            Some(asked) if ledger.answer(&asked.reference)?.is_some() => {
                return Err(Reason::Declined
                    .because(format!("question {} about it was answered with no", asked.reference)));
            }
            Some(asked) => (asked.clone(), ledger.receipt(&asked.reference)?),
            None => {
                let asked = ledger.append(Fact::Questioned(held.clone()))?;
                (asked.clone(), self.sign_receipt(ledger, &asked)?)
            }
        };
        ledger.file_question(&question, &held)?;
        ledger.keep(question.seq, arrival.object()?.to_vec());
        Ok(Held { decision_ref: question.reference.clone(), receipt, causes })
    }
}

/// What was said of a capsule outside its signature and contradicts it, each with its cause in words.
///
/// What an operator has waived is left out.
pub(super) fn find_disagreements(
    ledger: &mut Ledger<'_>,
    arrival: &Arrival,
    issuer: &IssuerName,
    new_fork: Option<Member>,
) -> Result<Vec<(Disagreement, String)>> {
    let object = arrival.object()?;
    let mut found = Vec::new();
    // A name that is no surface says nothing, and a bare envelope's priority is not sealed.
    if let Some(name) = arrival.name.as_deref().and_then(|name| Surface::parse(name).ok())
        && let Some(segment) = name.parts.disagreement(&object.surface_parts(Some(&name.parts.priority)))
    {
        found.push((Disagreement::Name, format!("the {segment} in its name is not the sealed one")));
    }
    if arrival.schema.as_ref().is_some_and(|schema| schema != object.schema()) {
        found.push((Disagreement::Schema, "its notification announces another schema".into()));
    }
    if let Some(Member { bond_id, line }) = new_fork {
        let lines = [ledger.line(issuer, bond_id.position())?, ledger.line(issuer, line.position())?];
        if lines.iter().any(|line| line.mark.closed == Some(Closer::Operator)) {
            found.push((
                Disagreement::Fork,
                format!("it goes on from line {line}, which this receiver revoked"),
            ));
        }
    }
    found.retain(|(disagreement, _)| !arrival.waived.contains(disagreement));
    Ok(found)
}
