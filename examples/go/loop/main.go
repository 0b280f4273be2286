// Loop is an agent loop that keeps only a bond id in its checkpoint. It reads the bond before each model
// call, so a renewal or a revocation takes effect on the next step.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"parabiont"
)

// A checkpoint holds no text: a saved copy would outlive both the lease and a revocation.
type checkpoint struct {
	BondID string
	Step   int
}

func step(receiver *parabiont.Receiver, state *checkpoint) error {
	state.Step++
	options := parabiont.HandOverOptions{BondID: state.BondID, Latest: true, Consumer: "planner"}
	return receiver.HandOver(options, func(handover parabiont.Handover) error {
		block, err := handover.Capsule.Render(8192)
		if err != nil {
			return fmt.Errorf("%w: %v", parabiont.ErrNever, err)
		}
		// Call your model here, with block.Text in its prompt.
		fmt.Printf("step %d: %d bytes of context from bond %s\n", state.Step, len(block.Text), handover.Capsule.BondID)
		return nil
	})
}

// main plays the sender too, which renews after the first step and withdraws after the second.
func main() {
	folder := must(os.MkdirTemp("", "parabiont-loop"))
	defer os.RemoveAll(folder)
	policy := must(parabiont.ParsePolicy(must(parabiont.StarterPolicy("build-agent", "release-work"))))
	key := must(parabiont.GeneratePrivateKey())

	issuer := must(parabiont.NewIssuer(policy, key))
	candidate := must(parabiont.NewCandidate(parabiont.CandidateItem{
		ID: "branch", Kind: parabiont.KindFact, Topic: "release", Labels: []string{"technical"},
		Text: "The release branch is cut on Mondays.",
	}))
	envelope := must(issuer.Pack(candidate, must(parabiont.Approve(candidate, "branch")), nil)).Envelope
	later := [][]byte{must(issuer.Renew(envelope, nil)).Parcel, must(issuer.Notice(envelope, nil))}

	store := must(parabiont.CreateStore(filepath.Join(folder, "bonds.db")))
	defer store.Close()
	receiver := must(parabiont.NewReceiver(must(parabiont.NewVerifier(policy, must(key.PublicKey()))), store, nil))
	defer receiver.Close()

	state := checkpoint{BondID: must(receiver.Accept(envelope, nil)).BondID}
	for {
		err := step(receiver, &state)
		if errors.Is(err, parabiont.ErrRefused) {
			fmt.Printf("step %d: refused %s\n", state.Step, parabiont.ReasonOf(err))
			return
		} else if err != nil {
			log.Fatal(err)
		}
		must(receiver.Accept(later[state.Step-1], nil))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
