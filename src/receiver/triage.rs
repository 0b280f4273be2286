//! Holding an authentic capsule over a disagreement, and acting on the answer.

use super::Receiver;
use super::accept::{Decision, cite};
use super::examine::{Account, Arrival, Examined};
use crate::context::RelationshipId;
use crate::error::{Reason, Result};
use crate::objects::{Member, SignedObject, Surface, Verdict};
use crate::store::{Closer, Disagreement, Doubt, Fact, Ledger, Record, claimed, doubt};

impl Receiver {
    /// Answers an open question. A yes runs all of `accept` again, waiving only the recorded
    /// disagreement, and returns its decision; if that refuses, the question stays open.
    pub fn answer(&self, decision_ref: &str, yes: bool) -> Result<Option<Decision>> {
        self.store.write(|ledger| {
            let (question, _) = ledger.referenced(decision_ref)?;
            let waived = doubt(&question)?.disagreements.clone();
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
            let result = self.decide_and_record(ledger, &self.examine(arrival));
            if result.as_ref().map_or_else(|error| error.reason() == Reason::Replay, |_| true) {
                ledger.record_answer(&question, true)?;
            }
            Ok(result.map(Some))
        })?
    }

    fn held_object(&self, ledger: &mut Ledger<'_>, question: &Record) -> Result<Vec<u8>> {
        let held @ Doubt { bond_id, expires_at, content_digest, .. } = doubt(question)?;
        if let Some(closure) = ledger.closure_of_held(held)? {
            return Err(closure.error(bond_id));
        }
        let object = self.text_of(ledger, question.seq, *expires_at)?;
        match SignedObject::parse(&object) {
            Ok(parsed) if parsed.content_digest() == *content_digest => Ok(object),
            _ => Err(crate::store::damaged("the object held for this question is not the one that arrived")),
        }
    }

    /// Fails as `triage` if anything outside the signature disagrees with it, and keeps the object.
    pub(super) fn triage(
        &self,
        ledger: &mut Ledger<'_>,
        examined: &Examined,
        account: Account,
        relationship_id: Option<RelationshipId>,
        new_fork: Option<Member>,
    ) -> Result<()> {
        let (arrival, object) = (&examined.arrival, examined.arrival.object()?);
        let Some(envelope) = object.envelope() else { return Ok(()) };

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
            let issuer = ledger.issuer_of(&account.key)?;
            let lines = [ledger.line(&issuer, bond_id.position())?, ledger.line(&issuer, line.position())?];
            if lines.iter().any(|line| line.mark.closed == Some(Closer::Operator)) {
                found.push((
                    Disagreement::Fork,
                    format!("it goes on from line {line}, which this receiver revoked"),
                ));
            }
        }
        found.retain(|(disagreement, _)| !arrival.waived.contains(disagreement));
        if found.is_empty() {
            return Ok(());
        }

        let (disagreements, causes): (_, Vec<_>) = found.into_iter().unzip();
        let doubt = Doubt {
            decision: Verdict::Triage,
            bond_id: envelope.claims.bond_id,
            key: account.key,
            content_digest: envelope.content_digest(),
            expires_at: envelope.claims.expires_at,
            relationship_id,
            disagreements,
            claimed_name: arrival.name.as_deref().map(|name| claimed(name, 200)),
            claimed_schema: arrival.schema.as_deref().map(|schema| claimed(schema, 64)),
        };
        let (question, receipt) = match ledger.record(doubt.subject())? {
            Some(asked) if ledger.answer(&asked.reference)?.is_some() => {
                return Err(Reason::Declined
                    .because(format!("question {} about it was answered with no", asked.reference)));
            }
            Some(asked) => (asked.clone(), ledger.receipt(&asked.reference)?),
            None => {
                let asked = ledger.append(Fact::Questioned(doubt.clone()))?;
                (asked.clone(), self.sign_receipt(ledger, &asked)?)
            }
        };
        ledger.file_question(&question, &doubt)?;
        ledger.keep(question.seq, object.to_vec());
        let error = Reason::Triage.because(format!(
            "held as question {}, since {}; an operator must answer it",
            question.reference,
            causes.join(" and ")
        ));
        Err(cite(error, &question, receipt))
    }
}
