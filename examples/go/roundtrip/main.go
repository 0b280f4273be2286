// Roundtrip packs reviewed context, verifies it, and prints it as a block for a prompt.
package main

import (
	"crypto/ed25519"
	"fmt"
	"log"

	"parabiont"
)

func main() {
	// Both sides hold the same policy. Only the sender holds the private key.
	policy := must(parabiont.ParsePolicy(must(parabiont.StarterPolicy("build-agent", "release-work"))))
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}

	// The sender. Only what the review approves and the policy allows is signed.
	candidate := must(parabiont.NewCandidate(
		fact("branch", "The release branch is cut on Mondays."),
		fact("staging", "Staging starts with DB_PASSWORD=hunter2 in its environment."),
	))
	review := must(parabiont.Approve(candidate, "branch", "staging"))
	issuer := must(parabiont.NewIssuer(policy, must(parabiont.PrivateKeyFromRaw(private))))
	packed := must(issuer.Pack(candidate, review, nil))
	for _, item := range packed.Withheld {
		fmt.Printf("withheld %s: %s\n", item.ID, item.Reason)
	}

	// The receiver.
	verifier := must(parabiont.NewVerifier(policy, must(parabiont.PublicKeyFromRaw(public))))
	capsule := must(verifier.Verify(packed.Envelope))
	fmt.Print(must(capsule.Render(parabiont.NoLimit)).Text)
}

func fact(id, text string) parabiont.CandidateItem {
	return parabiont.CandidateItem{
		ID: id, Kind: parabiont.KindFact, Topic: "release", Text: text, Labels: []string{"technical"},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
