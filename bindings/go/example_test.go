package parabiont_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"parabiont"
)

func Example() {
	policy := must(parabiont.ParsePolicy(must(parabiont.StarterPolicy("build-agent", "release-work"))))
	key := must(parabiont.GeneratePrivateKey())

	candidate := must(parabiont.NewCandidate(parabiont.CandidateItem{
		ID: "branch", Kind: parabiont.KindFact, Topic: "release", Labels: []string{"technical"},
		Text: "The release branch is cut on Mondays.",
	}))
	review := must(parabiont.Approve(candidate, "branch"))
	packed := must(must(parabiont.NewIssuer(policy, key)).Pack(candidate, review, nil))

	verifier := must(parabiont.NewVerifier(policy, must(key.PublicKey())))
	capsule := must(verifier.Verify(packed.Envelope))
	fmt.Println(capsule.State[0].Text)
	// Output: The release branch is cut on Mondays.
}

func ExampleError() {
	verifier, envelope := sample()
	_, err := verifier.VerifyAt(envelope, time.Now().Add(time.Hour))

	var failure *parabiont.Error
	if errors.Is(err, parabiont.ErrRefused) && errors.As(err, &failure) {
		fmt.Println(failure.Reason, "before", failure.StoppedAt)
	}
	// Output: expired before policy-verified
}

func ExampleReceiver_HandOver() {
	verifier, envelope := sample()
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	store := must(parabiont.CreateStore(folder + "/bonds.db"))
	defer store.Close()
	receiver := must(parabiont.NewReceiver(verifier, store, nil))
	defer receiver.Close()

	bond := parabiont.HandOverOptions{BondID: must(receiver.Accept(envelope, nil)).BondID, Latest: true}
	callModel := func(handover parabiont.Handover) error {
		fmt.Println(handover.Capsule.State[0].Text)
		return nil
	}
	fmt.Println(receiver.HandOver(bond, callModel))
	must(store.Revoke(bond.BondID))
	fmt.Println(parabiont.ReasonOf(receiver.HandOver(bond, callModel)))
	// Output:
	// The release branch is cut on Mondays.
	// <nil>
	// revoked
}

func ExampleReceiver_Watch() {
	verifier, envelope := sample()
	folder, inbox := must(os.MkdirTemp("", "example")), must(os.MkdirTemp("", "inbox"))
	defer os.RemoveAll(folder)
	defer os.RemoveAll(inbox)
	store := must(parabiont.CreateStore(folder + "/bonds.db"))
	defer store.Close()
	receiver := must(parabiont.NewReceiver(verifier, store, nil))
	defer receiver.Close()

	must(parabiont.Publish(envelope, inbox, nil))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	err := receiver.Watch(ctx, inbox, func(file parabiont.Handled) error {
		fmt.Println(file.Fate, file.Decision.Items)
		stop()
		return file.Err
	})
	fmt.Println(err)
	// Output:
	// removed 1
	// context canceled
}

// sample returns a fresh envelope, and a verifier that trusts it.
func sample() (*parabiont.Verifier, []byte) {
	sender := newParty(0)
	candidate, review := reviewed(mondays)
	return must(parabiont.NewVerifier(sender.policy, sender.public)), must(sender.issuer.Pack(candidate, review, nil)).Envelope
}
