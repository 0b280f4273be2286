package parabiont_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	. "parabiont"
)

func TestOnlyCloseIsGraceful(t *testing.T) {
	store, _ := newStore(t)
	key := newParty(0).private
	equal(t, must(PlanNode(store, "planner", nil)).Branch, BranchNoIdentity)
	first := must(StartNode(store, "planner", key))
	equal(t, []any{first.Started.Branch, first.Started.Reason, first.Started.Epoch}, []any{BranchReseed, "first-start", now.Unix()})
	fails(t, errOf(StartNode(store, "planner", key)), ReasonNodeBusy)
	check(first.Close())
	check(first.Close())
	first.Abandon()

	second := must(StartNode(store, "planner", key))
	equal(t, []any{second.Started.Branch, second.Started.RuntimeID}, []any{BranchResume, first.Started.RuntimeID})
	second.Abandon()
	check(second.Close())
	equal(t, must(PlanNode(store, "planner", key)).Reason, "no-close-record")
}

func TestACollectedNodeHasCrashed(t *testing.T) {
	store, _ := newStore(t)
	key := newParty(0).private
	must(StartNode(store, "planner", key))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		runtime.GC()
		if plan, err := PlanNode(store, "planner", key); !errors.Is(err, ReasonNodeBusy) || time.Now().After(deadline) {
			equal(t, must(plan, err).Reason, "no-close-record")
			return
		}
	}
}

// relate returns the sites of two related accounts, each of which receives from the other.
func relate(t *testing.T, alice, bob party) (atAlice, atBob site, id string) {
	atAlice = newSite(t, bob, &ReceiverOptions{Identity: alice.private})
	atBob = newSite(t, alice, &ReceiverOptions{Identity: bob.private})
	agreed := must(atBob.receiver.Countersign(must(atAlice.receiver.Offer(bob.public, "release-work.build-agent"))))
	must(atAlice.receiver.Accept(agreed, nil))
	listed := must(atAlice.store.Relationships(nil)).Items[0]
	equal(t, listed, Relationship{
		listed.RelationshipID, RelationshipActive, alice.public.Fingerprint, bob.public.Fingerprint,
		[]string{"release-work.build-agent"}, agreed,
	})
	return atAlice, atBob, listed.RelationshipID
}

func TestAReseedRetiresTheOldRuntime(t *testing.T) {
	alice := newParty(0)
	atAlice, atBob, id := relate(t, alice, newParty(1))
	start := func() (*Node, *Issuer) {
		node := must(StartNode(atAlice.store, "planner", alice.private))
		attested := must(node.Attest(&AttestOptions{Lifetime: time.Minute})).Refreshed[0]
		equal(t, []any{attested.RelationshipID, attested.ExpiresAt}, []any{id, now.Add(time.Minute)})
		equal(t, must(atBob.receiver.Accept(attested.Attestation, nil)).ObjectType, ObjectAttestation)
		return node, must(node.Issuer(alice.policy, id))
	}
	deliver := func(issuer *Issuer) error {
		return errOf(atBob.receiver.Accept(must(issuer.Parcel(alice.pack(mondays).Envelope, nil)).Parcel, nil))
	}
	node, old := start()
	check(deliver(old))
	node.Abandon()
	node, current := start()
	defer node.Close()
	check(deliver(current))
	fails(t, deliver(old), ReasonRuntimeReplay)

	attestation := must(node.Attest(nil)).Refreshed[0].Attestation
	untrusted := errOf(newSite(t, newParty(2), nil).receiver.Accept(attestation, nil))
	equal(t, fails(t, untrusted, ReasonBadSignature).SignatureHalves, map[string]string{"account": "untrusted", "runtime": "valid"})

	must(atBob.receiver.Countersign(must(atAlice.receiver.EndRelationship(id))))
	equal(t, must(atBob.store.Relationships(nil)).Items[0].State, RelationshipEndedTogether)
	equal(t, must(node.Attest(nil)).Skipped, []Unattested{{id, ReasonRelationshipEnded}})
}

func TestAnOperatorEndsARelationship(t *testing.T) {
	alice := newParty(0)
	_, atBob, id := relate(t, alice, newParty(1))
	equal(t, must(atBob.store.AbandonRelationship(id)).State, RelationshipEndedUnilaterally)
	fails(t, errOf(atBob.receiver.Accept(alice.pack(mondays).Envelope, nil)), ReasonParcelRequired)
	check(atBob.store.AllowEnvelopes(alice.public.Fingerprint))
	equal(t, atBob.accept(mondays).Items, 1)
}
