//go:build !parabiont_nostore

package parabiont_test

import (
	"path/filepath"
	"testing"

	. "parabiont"
)

func TestAnUpdateHoldsAgainstARenewalOfTheOldEnvelope(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	first := s.pack("old")
	candidate, review := reviewed("new")
	second := must(s.issuer.Pack(candidate, review, &PackOptions{Now: now, Updates: first.Envelope}))
	must(s.receiver.AcceptBatch([][]byte{first.Envelope, second.Envelope}))

	renewal := must(s.issuer.Renew(first.Envelope, &RenewOptions{Now: now}))
	fails(t, errOf(s.receiver.Accept(renewal.Parcel, nil)), ReasonSuperseded)
	equal(t, must(s.receiver.ReadLatest(first.BondID)).State[0].Text, "new")
	equal(t, must(s.store.Newest(nil)).Revision, now.Unix())
	equal(t, must(s.receiver.Accept(must(s.issuer.Notice(first.Envelope, nil)), nil)).Seen, true)
}

func TestAnotherKeyMustSayThatItIsARotation(t *testing.T) {
	first, successor := newParty(0).pack(mondays), newParty(1).issuer
	fails(t, errOf(successor.Notice(first.Envelope, nil)), ReasonBadSignature)
	must(successor.Notice(first.Envelope, &NoticeOptions{Rotation: true}))
	candidate, review := reviewed(mondays)
	must(successor.Pack(candidate, review, &PackOptions{Updates: first.Envelope, Rotation: true}))
}

func TestAnIssuerIsHeldToItsOwnPolicies(t *testing.T) {
	p := newParty(0)
	verifier := must(VerifierBuilder{
		Policies:       []*Policy{p.policy},
		Issuers:        map[string][]*PublicKey{"planner": {p.public}},
		IssuerPolicies: map[string][]*Policy{"planner": {must(LoadPolicy(vectors + "wide.yaml"))}},
	}.Build())
	fails(t, errOf(verifier.VerifyAt(p.pack(mondays).Envelope, now)), ReasonPolicyNotPermitted)
}

func TestADryRunRevokesNoKey(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	bondID := s.accept(mondays).BondID
	preview := must(s.store.RevokeKeys(&RevokeKeyOptions{Fingerprint: s.public.Fingerprint, DryRun: true}))
	equal(t, []any{preview.Seen, preview.Keys, preview.Erased}, []any{true, []string{s.public.Fingerprint}, int64(1)})
	must(s.receiver.Read(bondID))
	fails(t, errOf(s.store.RevokeKeys(&RevokeKeyOptions{Issuer: "nobody"})), ReasonIssuerAbsent)
}

func TestOnlyAFirstCapsuleMakesAStoreOnDemand(t *testing.T) {
	p := newParty(0)
	receiver := must(NewReceiver(p.verifier(), must(OnDemandStore(filepath.Join(t.TempDir(), "new.db"))), nil))
	first := p.pack(mondays)
	fails(t, errOf(receiver.Accept(must(p.issuer.Notice(first.Envelope, nil)), nil)), ReasonStoreAbsent)
	must(receiver.Accept(first.Envelope, nil))
}
