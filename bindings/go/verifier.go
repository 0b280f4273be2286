package parabiont

import "time"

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
	builder, err := newVerifierBuilder()
	if err != nil {
		return nil, err
	}
	defer builder.Close()

	steps := []error{builder.Leeway(leeway)}
	for _, policy := range b.Policies {
		steps = append(steps, builder.Policy(policy))
	}
	for _, key := range b.Keys {
		steps = append(steps, builder.Key(key))
	}
	for name, keys := range b.Issuers {
		for _, key := range keys {
			steps = append(steps, builder.Issuer(name, key))
		}
	}
	for name, policies := range b.IssuerPolicies {
		if len(policies) == 0 {
			return nil, invalid("IssuerPolicies: the list of %q is empty", name)
		}
		for _, policy := range policies {
			steps = append(steps, builder.IssuerPolicy(name, policy))
		}
	}
	if !b.Clock.IsZero() {
		steps = append(steps, builder.Clock(b.Clock))
	}
	for _, err := range steps {
		if err != nil {
			return nil, err
		}
	}
	return builder.Build()
}
