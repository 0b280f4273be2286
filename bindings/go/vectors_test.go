package parabiont_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	. "parabiont"
)

type vector struct {
	Name, Policy, Text, Digest  string
	Now                         int64
	BondID                      string `json:"bond_id"`
	Candidate, Review, Envelope json.RawMessage
	RefusedAs                   []Reason `json:"refused_as"`
	Withheld                    map[string]WithholdReason
	Sensitive                   bool
}

func eachVector(t *testing.T, file string, test func(*testing.T, vector)) {
	for _, line := range bytes.Split(bytes.TrimSpace(must(os.ReadFile(vectors+file))), []byte("\n")) {
		var v vector
		check(json.Unmarshal(line, &v))
		t.Run(v.Name, func(t *testing.T) { test(t, v) })
	}
}

func parsed(document []byte) (value any) {
	check(json.Unmarshal(document, &value))
	return value
}

func TestVerifyVectors(t *testing.T) {
	key, verifiers := must(LoadPublicKey(vectors+"issuer.pub.pem")), map[string]*Verifier{}
	for _, name := range []string{"base", "wide"} {
		verifiers[name] = must(NewVerifier(must(LoadPolicy(vectors+name+".yaml")), key))
	}
	eachVector(t, "verify.jsonl", func(t *testing.T, v vector) {
		capsule, err := verifiers[v.Policy].VerifyAt([]byte(parsed(v.Envelope).(string)), time.Unix(v.Now, 0))
		for _, reason := range v.RefusedAs {
			if errors.Is(err, reason) && errors.Is(err, ErrRefused) {
				return
			}
		}
		if err != nil || len(v.RefusedAs) > 0 {
			t.Fatalf("got %v, want one of %v", err, v.RefusedAs)
		}
		var signed struct{ State []Item }
		check(json.Unmarshal(must(capsule.JSON()), &signed))
		equal(t, capsule.State, signed.State)
	})
}

func TestPackVectors(t *testing.T) {
	key := must(PrivateKeyFromRaw(rawKey(0)))
	eachVector(t, "pack.jsonl", func(t *testing.T, v vector) {
		issuer := must(NewIssuer(must(LoadPolicy(vectors+v.Policy+".yaml")), key))
		packed, err := issuer.Pack(v.Candidate, v.Review, &PackOptions{BondID: v.BondID, Now: time.Unix(v.Now, 0)})
		var failure *Error
		if errors.As(err, &failure) {
			packed = Packed{Envelope: []byte("null"), Withheld: failure.Withheld}
		}
		withheld := map[string]WithholdReason{}
		for _, item := range packed.Withheld {
			withheld[item.ID] = item.Reason
		}
		equal(t, parsed(packed.Envelope), parsed(v.Envelope))
		equal(t, withheld, v.Withheld)
	})
}

func TestPolicyVectors(t *testing.T) {
	eachVector(t, "policies.jsonl", func(t *testing.T, v vector) {
		if policy, err := ParsePolicy([]byte(v.Text)); v.Digest == "" {
			fails(t, err, ReasonPolicyInvalid)
		} else {
			equal(t, must(policy, err).Digest, v.Digest)
		}
	})
}

func TestScreenVectors(t *testing.T) {
	sender := newParty(0)
	eachVector(t, "screen.jsonl", func(t *testing.T, v vector) {
		withheld := sender.pack("plain", v.Text).Withheld
		equal(t, len(withheld) == 1 && withheld[0].Reason == WithholdSensitive, v.Sensitive)
	})
}
