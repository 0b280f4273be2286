package parabiont

// #include <parabiont.h>
import "C"

import "time"

// A Verifier checks envelopes. It never changes. Keep one for long, and share it between goroutines: it
// gets faster on the keys that it sees most.
type Verifier struct {
	*handle[*C.parabiont_verifier]
}

// NewVerifier makes a verifier of one policy and one key. For more, use a [VerifierBuilder].
func NewVerifier(policy *Policy, key *PublicKey) (*Verifier, error) {
	return newVerifier(func(c *call, out **C.parabiont_verifier) status {
		return C.parabiont_verifier_new(policy.ptr, key.ptr, out, &c.err)
	}, policy, key)
}

func newVerifier(body func(*call, **C.parabiont_verifier) status, from ...resource) (*Verifier, error) {
	var ptr *C.parabiont_verifier
	if err := run(nil, func(c *call) status { return body(c, &ptr) }, from...); err != nil {
		return nil, err
	}
	return &Verifier{own(ptr, func(ptr *C.parabiont_verifier) { C.parabiont_verifier_free(ptr) })}, nil
}

// A VerifierBuilder describes a verifier, which needs at least one policy and 1 to 256 keys.
type VerifierBuilder struct {
	Policies []*Policy               // A capsule is judged by the one whose digest it names.
	Keys     []*PublicKey            // Each is an issuer of its own, known by its fingerprint.
	Issuers  map[string][]*PublicKey // The keys under one name are one issuer, which gives rotation.
	Leeway   time.Duration           // How far the sender's clock may run ahead. It never lengthens a lease.
	Clock    time.Time               // Fixes the time, also for any receiver made from the verifier.

	// An issuer named here may sign only under these policies. Policies are for the other issuers.
	IssuerPolicies map[string][]*Policy
}

// Build makes the verifier.
func (b VerifierBuilder) Build() (*Verifier, error) {
	leeway, err := seconds("leeway", b.Leeway)
	if err != nil {
		return nil, err
	}
	step := func(body func(*call) status, handles ...resource) {
		if err == nil {
			err = run(nil, body, handles...)
		}
	}

	var ptr *C.parabiont_verifier_builder
	step(func(c *call) status { return C.parabiont_verifier_builder_new(&ptr, &c.err) })
	defer C.parabiont_verifier_builder_free(ptr)
	for _, policy := range b.Policies {
		step(func(c *call) status { return C.parabiont_verifier_builder_policy(ptr, policy.ptr, &c.err) }, policy)
	}
	for _, key := range b.Keys {
		step(func(c *call) status { return C.parabiont_verifier_builder_key(ptr, key.ptr, &c.err) }, key)
	}
	for name, keys := range b.Issuers {
		for _, key := range keys {
			step(func(c *call) status {
				return C.parabiont_verifier_builder_issuer(ptr, chars(name), size(name), key.ptr, &c.err)
			}, key)
		}
	}
	for name, policies := range b.IssuerPolicies {
		if len(policies) == 0 {
			return nil, invalid("IssuerPolicies: the list of %q is empty", name)
		}
		for _, policy := range policies {
			step(func(c *call) status {
				return C.parabiont_verifier_builder_issuer_policy(ptr, chars(name), size(name), policy.ptr, &c.err)
			}, policy)
		}
	}
	step(func(c *call) status { return C.parabiont_verifier_builder_leeway(ptr, C.uint32_t(leeway), &c.err) })
	if !b.Clock.IsZero() {
		step(func(c *call) status {
			return C.parabiont_verifier_builder_clock(ptr, C.int64_t(b.Clock.Unix()), &c.err)
		})
	}
	if err != nil {
		return nil, err
	}
	return newVerifier(func(c *call, out **C.parabiont_verifier) status {
		return C.parabiont_verifier_builder_build(ptr, out, &c.err)
	})
}

// Verify checks an envelope or parcel: signature, time and policy. Revocations are a receiver's business.
func (v *Verifier) Verify(envelope []byte) (*Capsule, error) {
	return newCapsule(nil, func(c *call, out **C.parabiont_capsule) status {
		return C.parabiont_verifier_verify(v.ptr, chars(envelope), size(envelope), out, &c.err)
	}, v)
}

// VerifyAt is [Verifier.Verify] at the time now.
func (v *Verifier) VerifyAt(envelope []byte, now time.Time) (*Capsule, error) {
	return newCapsule(nil, func(c *call, out **C.parabiont_capsule) status {
		return C.parabiont_verifier_verify_at(v.ptr, chars(envelope), size(envelope), C.int64_t(now.Unix()), out, &c.err)
	}, v)
}

// Close frees the verifier.
func (v *Verifier) Close() error { return v.close() }
