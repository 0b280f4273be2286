package parabiont_test

import (
	"fmt"
	"io"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	. "parabiont"
)

func TestEveryMethodFailsCleanlyAfterClose(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	capsule, node := must(s.receiver.Read(s.accept(mondays).BondID)), must(StartNode(s.store, "planner", nil))
	for _, handle := range []io.Closer{s.policy, s.private, s.public, s.issuer, s.verifier(), s.store, s.receiver, capsule, node} {
		check(handle.Close())
		check(handle.Close())
		value := reflect.ValueOf(handle)
		for i := 0; i < value.NumMethod(); i++ {
			switch value.Type().Method(i).Name {
			case "Close", "Abandon", "HandOver", "Watch", "Format", "LogValue":
				continue
			}
			method, arguments := value.Method(i), []reflect.Value{}
			for j := 0; j < method.Type().NumIn(); j++ {
				arguments = append(arguments, reflect.Zero(method.Type().In(j)))
			}
			invoke := method.Call
			if method.Type().IsVariadic() {
				invoke = method.CallSlice
			}
			results := invoke(arguments)
			err, _ := results[len(results)-1].Interface().(error)
			equal(t, fails(t, err, ReasonArgumentInvalid).Message, "the "+value.Type().Elem().Name()+" is closed")
		}
	}
	fails(t, s.receiver.HandOver(HandOverOptions{Newest: true}, func(Handover) error { return nil }), ReasonArgumentInvalid)
}

func TestUnusableArgumentsAreNamed(t *testing.T) {
	s, closed := newSite(t, newParty(0), nil), newParty(1)
	verifier := s.verifier()
	check(closed.private.Close())
	check(closed.public.Close())
	for message, errs := range map[string][]error{
		"the Policy is nil":      {errOf(NewIssuer(nil, s.private)), errOf(VerifierBuilder{Policies: []*Policy{nil}}.Build())},
		"the Verifier is closed": {errOf(new(Verifier).Verify(nil))},
		"the PublicKey is closed": {
			errOf(NewVerifier(s.policy, closed.public)),
			errOf(VerifierBuilder{Policies: []*Policy{s.policy}, Keys: []*PublicKey{closed.public, s.public}}.Build()),
		},
		// A closed identity must not pass for none.
		"the PrivateKey is closed": {
			errOf(NewReceiver(verifier, s.store, &ReceiverOptions{Identity: closed.private})),
			errOf(StartNode(s.store, "planner", closed.private)),
		},
	} {
		for _, err := range errs {
			equal(t, fails(t, err, ReasonArgumentInvalid).Message, message)
		}
	}
}

func together(count int, work func(worker int)) {
	var group sync.WaitGroup
	for worker := 0; worker < count; worker++ {
		group.Add(1)
		go func(worker int) { defer group.Done(); work(worker) }(worker)
	}
	group.Wait()
}

func TestCloseRacesWithCalls(t *testing.T) {
	sender := newParty(0)
	envelope := sender.pack(mondays).Envelope
	for round := 0; round < 20; round++ {
		verifier := sender.verifier()
		together(4, func(worker int) {
			for calls := 0; ; calls++ {
				if worker < 2 && calls == round%3 {
					check(verifier.Close())
				}
				capsule, err := verifier.Verify(envelope)
				if err != nil {
					equal(t, err.Error(), "invalid (argument-invalid): the Verifier is closed")
					return
				}
				equal(t, capsule.State[0].Text, mondays)
			}
		})
	}
}

// No handle here is closed or used twice, so each is garbage from the moment that its call begins.
func TestUnderHeavyGarbageCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	s := newSite(t, newParty(0), nil)
	together(4, func(worker int) {
		for round := 0; round < 15; round++ {
			text := fmt.Sprint("worker ", worker, ", round ", round)
			collected := make(chan bool)
			go func() { runtime.GC(); runtime.GC(); close(collected) }()
			envelope := newParty(0).pack(text).Envelope
			equal(t, must(newParty(0).verifier().Verify(envelope)).State[0].Text, text)
			id := must(must(NewReceiver(s.verifier(), s.store, nil)).Accept(envelope, nil)).BondID
			equal(t, must(must(s.receiver.Read(id)).Policy()).Digest, s.policy.Digest)
			<-collected
		}
	})
	equal(t, len(must(s.store.Bonds(nil)).Items), 60)
}

func TestVerifyAllocatesNoMoreForMoreItems(t *testing.T) {
	sender := newParty(0)
	verifier := sender.verifier()
	allocations := func(texts ...string) float64 {
		envelope := sender.pack(texts...).Envelope
		// Packing fills the pool of backstops, which would save a run an allocation. Two collections empty it.
		runtime.GC()
		runtime.GC()
		return testing.AllocsPerRun(20, func() { must(verifier.Verify(envelope)) })
	}
	equal(t, allocations("one", "two", "three", "four", "five"), allocations("one"))
}
