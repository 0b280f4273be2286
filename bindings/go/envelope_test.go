package parabiont_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "parabiont"
)

func TestCapsuleHoldsWhatWasPacked(t *testing.T) {
	sender, awkward := newParty(0), "ÿ \x00 <é> \"日本\"\n\x00"
	packed := sender.pack(mondays, awkward, awkward)
	capsule := must(sender.verifier().Verify(packed.Envelope))
	equal(t, must(capsule.Policy()).Digest, sender.policy.Digest)

	var envelope struct{ Signature string }
	check(json.Unmarshal(packed.Envelope, &envelope))
	signature := must(base64.StdEncoding.DecodeString(envelope.Signature))
	equal(t, ed25519.Verify(rawKey(0).Public().(ed25519.PublicKey), must(capsule.JSON()), signature), true)

	check(capsule.Close())
	fingerprint := sender.public.Fingerprint
	equal(t,
		[]string{capsule.BondID, capsule.Issuer, capsule.Key, capsule.Audience, capsule.Purpose, capsule.PolicyDigest},
		[]string{packed.BondID, fingerprint, fingerprint, "build-agent", "release-work", sender.policy.Digest})
	end := now.Add(10 * time.Minute)
	equal(t, []time.Time{capsule.IssuedAt, capsule.ExpiresAt, packed.ExpiresAt}, []time.Time{now, end, end})
	equal(t, capsule.State, []Item{
		{"item-1", KindFact, "release", mondays},
		{"item-2", KindFact, "release", awkward},
		{"item-3", KindFact, "release", awkward},
	})
}

func TestErrorsMatchOneClassAndOneReason(t *testing.T) {
	sender := newParty(0)
	expired := errOf(sender.verifier().VerifyAt(sender.pack(mondays).Envelope, now.Add(time.Hour)))
	equal(t, fails(t, expired, ReasonExpired).StoppedAt, ProgressPolicyVerified)
	equal(t, strings.HasPrefix(expired.Error(), "refused (expired): "), true)
	equal(t, []bool{errors.Is(expired, ReasonExpired), errors.Is(expired, ReasonRevoked)}, []bool{true, false})
	equal(t, []Reason{ReasonOf(fmt.Errorf("step: %w", expired)), ReasonOf(nil)}, []Reason{ReasonExpired, ""})

	store, _ := newStore(t)
	failures := map[Class]error{
		ErrRefused: expired,
		ErrInvalid: errOf(ParsePublicKey(nil)),
		ErrAbsent:  errOf(OpenStore(t.TempDir() + "/typo.db")),
		ErrUnknown: errOf(store.VerifyHistory(&Head{99, strings.Repeat("0", 64)})),
	}
	for class, err := range failures {
		for other := range failures {
			equal(t, errors.Is(fmt.Errorf("wrapped: %w", err), other), class == other)
		}
	}
}

func TestKeysAgreeWithTheStandardLibrary(t *testing.T) {
	raw := rawKey(7)
	private := must(PrivateKeyFromRaw(raw.Seed()))
	public := must(PublicKeyFromRaw(raw.Public().(ed25519.PublicKey)))
	block, _ := pem.Decode(must(private.ToPEM()))
	equal(t, must(x509.ParsePKCS8PrivateKey(block.Bytes)), any(raw))
	block, _ = pem.Decode(must(public.ToPEM()))
	equal(t, must(x509.ParsePKIXPublicKey(block.Bytes)), any(raw.Public()))

	folder := t.TempDir()
	files := must(private.Save(folder))
	equal(t, files.Fingerprint, public.Fingerprint)
	for _, key := range []*PublicKey{
		must(must(ParsePrivateKey(must(private.ToPEM()))).PublicKey()),
		must(must(LoadPrivateKey(files.PrivateKey)).PublicKey()),
		must(ParsePublicKey(must(public.ToPEM()))),
		must(LoadPublicKey(files.PublicKey)),
	} {
		equal(t, key.Fingerprint, public.Fingerprint)
	}
	equal(t, must(must(GeneratePrivateKey()).PublicKey()).Fingerprint == public.Fingerprint, false)

	fails(t, errOf(private.Save(folder)), ReasonFileUnusable)
	fails(t, errOf(PrivateKeyFromRaw(append(raw.Seed(), rawKey(8)[32:]...))), ReasonKeyInvalid)
	fails(t, errOf(PublicKeyFromRaw(nil)), ReasonKeyInvalid)
}

func TestPolicy(t *testing.T) {
	starter := must(ParsePolicy(must(StarterPolicy("reader", "review"))))
	equal(t, []any{starter.PolicyID, starter.Audience, starter.Purpose, starter.Lease},
		[]any{"starter", "reader", "review", 10 * time.Minute})

	sender := newParty(0)
	check(sender.policy.CheckTool(ToolCall{Tool: ToolWorkspaceRead, Path: "notes.md"}))
	fails(t, sender.policy.CheckTool(ToolCall{Tool: ToolWorkspaceRead, Path: "notes.txt"}), ReasonToolDenied)
	fails(t, sender.policy.CheckTool(ToolCall{Tool: ToolContextRead, Bytes: 65537}), ReasonToolDenied)
	fails(t, sender.policy.CheckTool(ToolCall{Tool: ToolContextRead, Bytes: -1}), ReasonArgumentInvalid)

	candidate, review := reviewed(mondays, "the password")
	withheld := []Withheld{{
		ID: "item-2", Reason: WithholdSensitive, Rule: "sensitive-word", Line: 1, Column: 5,
		Advice: "line 1, column 5 has the word password; reword it, or give the policy `screen: values`",
	}}
	equal(t, must(sender.policy.Select(candidate, review, nil)), Selection{[]string{"item-1"}, withheld})
	for _, err := range []error{
		errOf(sender.policy.Select(candidate, review, &SelectOptions{Strict: true})),
		errOf(sender.issuer.Pack(candidate, review, &PackOptions{Strict: true})),
	} {
		equal(t, fails(t, err, ReasonApprovedItemWithheld).Withheld, withheld)
	}
}

func TestVerifierBuilder(t *testing.T) {
	old, rotated := newParty(0), newParty(1)
	builder := VerifierBuilder{
		Policies: []*Policy{must(LoadPolicy(vectors + "wide.yaml")), old.policy},
		Issuers:  map[string][]*PublicKey{"planner": {old.public, rotated.public}},
		Clock:    now.Add(-5 * time.Second),
	}
	fails(t, errOf(must(builder.Build()).Verify(old.pack(mondays).Envelope)), ReasonNotYetValid)
	builder.Leeway = 5 * time.Second
	for _, sender := range []party{old, rotated} {
		capsule := must(must(builder.Build()).Verify(sender.pack(mondays).Envelope))
		equal(t, []string{capsule.Issuer, capsule.Key}, []string{"planner", sender.public.Fingerprint})
	}
	for _, builder.Leeway = range []time.Duration{5, -time.Second, 1 << 32 * time.Second} {
		fails(t, errOf(builder.Build()), ReasonArgumentInvalid)
	}
	fails(t, errOf(VerifierBuilder{}.Build()), ReasonArgumentInvalid)
}

func TestRenderKeepsItsBudget(t *testing.T) {
	sender := newParty(0)
	capsule := must(sender.verifier().Verify(sender.pack(mondays, strings.Repeat("long ", 40)).Envelope))
	capsule.State[0].Text = "changed after verifying"
	whole := must(capsule.Render(NoLimit))
	equal(t, must(capsule.Render(len(whole.Text))), Rendering{whole.Text, 0})
	cut := must(capsule.Render(len(whole.Text) - 1))
	equal(t, []any{cut.Omitted, strings.Contains(cut.Text, mondays), strings.Contains(cut.Text, "long")}, []any{1, true, false})
	fails(t, errOf(capsule.Render(0)), ReasonOverBudget)
	fails(t, errOf(capsule.Render(-1)), ReasonArgumentInvalid)
}

func TestInvalidUTF8IsRefusedAndNotReplaced(t *testing.T) {
	s, bad := newSite(t, newParty(0), nil), "caf\xe9"
	envelope := s.pack(mondays).Envelope
	for name, err := range map[string]error{
		"text":     errOf(NewCandidate(CandidateItem{Text: bad})),
		"labels":   errOf(NewCandidate(CandidateItem{Labels: []string{bad, "good"}})),
		"renews":   errOf(s.issuer.Parcel(envelope, &ParcelOptions{Renews: []byte(bad)})),
		"to":       errOf(s.store.Backup(t.TempDir() + "/" + bad)),
		"bond_id":  errOf(s.receiver.Read(bad)),
		"to_agent": errOf(s.receiver.Accept(envelope, &AcceptOptions{Notification: &Notification{ToAgent: bad}})),
	} {
		equal(t, fails(t, err, ReasonArgumentInvalid).Message, name+" is not UTF-8")
	}
	equal(t, fails(t, errOf(Visible(bad)), ReasonArgumentInvalid).Message, "text is not UTF-8")
}

func TestAZeroTimeInAnyZoneMeansTheSystemClock(t *testing.T) {
	sender := newParty(0)
	candidate, review := reviewed(mondays)
	packed := must(sender.issuer.Pack(candidate, review, &PackOptions{Now: time.Time{}.Local()}))
	equal(t, must(must(NewVerifier(sender.policy, sender.public)).Verify(packed.Envelope)).BondID, packed.BondID)
}

func TestLibrary(t *testing.T) {
	capabilities := must(ReadCapabilities())
	equal(t, capabilities.Version, Version())
	equal(t, Features()&FeatureStore, FeatureStore)
	equal(t, Features()&FeaturePostgres != 0, len(capabilities.Engines) == 2)
	equal(t, capabilities.Records[0].Consumer != "" && len(capabilities.NeverMerged[0].States) > 1, true)

	equal(t, must(Visible("a\x1bb")), "a<U+001B>b")
	equal(t, must(Visible("")), "")
	equal(t, parsed(must(Schema(SchemaPolicy))).(map[string]any)["title"], "Policy")
	fails(t, errOf(Schema("poem")), ReasonArgumentInvalid)

	envelope := newParty(0).pack(mondays).Envelope
	seen := must(Inspect(envelope))
	equal(t, []any{seen.VerificationState, seen.Reason, seen.ObjectType, parsed(seen.Claimed)},
		[]any{ErrUnknown, ReasonNotChecked, ObjectEnvelope, parsed(envelope)})
}

func TestSurfaces(t *testing.T) {
	parts := SurfaceParts{Time: "2026-05-14", Context: "release-work", Profile: "build-agent", Priority: "normal"}
	built := must(BuildSurface(parts))
	equal(t, built, Surface{parts, "2026-05-14.release-work.build-agent.normal", true})
	equal(t, must(ParseSurface(built.Name+".x1")).Extension, "x1")
	equal(t, fails(t, errOf(ParseSurface("today.a.b.normal")), ReasonSurfaceInvalid).Segment, "time")
}
