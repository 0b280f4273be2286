package parabiont_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	. "parabiont"
)

const (
	vectors   = "../../tests/vectors/"
	mondays   = "The release branch is cut on Mondays."
	someID    = "dbf4a8b2-b0c4-412d-a020-3626f3fe39c0"
	anotherID = "6513270e-269e-4d37-b2a7-4de452e6b438"
)

var now = time.Unix(1790000000, 0)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func fails(t *testing.T, err error, reason Reason) *Error {
	t.Helper()
	var failure *Error
	if !errors.As(err, &failure) || failure.Reason != reason {
		t.Fatalf("got %v, want the reason %s", err, reason)
	}
	return failure
}

// rawKey(0) is the key of the vectors.
func rawKey(first byte) ed25519.PrivateKey {
	seed := make([]byte, ed25519.SeedSize)
	for i := range seed {
		seed[i] = first + byte(i)
	}
	return ed25519.NewKeyFromSeed(seed)
}

// A party is an account under the base policy of the vectors, with its clock fixed at now.
type party struct {
	policy  *Policy
	private *PrivateKey
	public  *PublicKey
	issuer  *Issuer
}

func newParty(seed byte) party {
	policy, private := must(LoadPolicy(vectors+"base.yaml")), must(PrivateKeyFromRaw(rawKey(seed)))
	return party{policy, private, must(private.PublicKey()), must(NewIssuer(policy, private))}
}

func (p party) verifier() *Verifier {
	return must(VerifierBuilder{Policies: []*Policy{p.policy}, Keys: []*PublicKey{p.public}, Clock: now}.Build())
}

// reviewed returns a candidate with an item for each text, and the review that approves them all.
func reviewed(texts ...string) (candidate, review []byte) {
	var items []CandidateItem
	var ids []string
	for i, text := range texts {
		id := fmt.Sprint("item-", i+1)
		items = append(items, CandidateItem{ID: id, Kind: KindFact, Topic: "release", Text: text, Labels: []string{"technical"}})
		ids = append(ids, id)
	}
	candidate = must(NewCandidate(items...))
	return candidate, must(Approve(candidate, ids...))
}

func (p party) pack(texts ...string) Packed {
	candidate, review := reviewed(texts...)
	return must(p.issuer.Pack(candidate, review, &PackOptions{Now: now}))
}

// A site receives from one sender into a new store.
type site struct {
	party
	path     string
	store    *Store
	receiver *Receiver
}

func newStore(t *testing.T) (*Store, string) {
	path := filepath.Join(t.TempDir(), "bonds.db")
	created := must(CreateStore(path))
	defer created.Close()
	store := must(created.At(now))
	t.Cleanup(func() { store.Close() })
	return store, path
}

func newSite(t *testing.T, sender party, options *ReceiverOptions) site {
	store, path := newStore(t)
	receiver := must(NewReceiver(sender.verifier(), store, options))
	t.Cleanup(func() { receiver.Close() })
	return site{sender, path, store, receiver}
}

func (s site) accept(texts ...string) Decision {
	return must(s.receiver.Accept(s.pack(texts...).Envelope, nil))
}

func publish(object []byte, folder string) Notification {
	return must(Publish(object, folder, &PublishOptions{Now: now}))
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
