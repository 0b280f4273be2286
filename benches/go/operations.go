package main

import (
	"math"
	"path/filepath"
	"strconv"
	"time"

	"parabiont"
)

func readItems(capsule *parabiont.Capsule) {
	for _, item := range capsule.State {
		require(item.Text != "", "an item has no text")
	}
}

// cached keeps what open makes for each store, which is a call's first word.
func cached[T any](open func(call) T) func(call) T {
	kept := map[string]T{}
	return func(c call) T {
		if _, found := kept[c.Words[0]]; !found {
			kept[c.Words[0]] = open(c)
		}
		return kept[c.Words[0]]
	}
}

func operationsOn(scene string) map[string]func(call) {
	policyFile, keyFile := filepath.Join(scene, "policy.yaml"), filepath.Join(scene, "issuer.pub.pem")
	loadVerifier := func() *parabiont.Verifier {
		policy, key := must(parabiont.LoadPolicy(policyFile)), must(parabiont.LoadPublicKey(keyFile))
		defer policy.Close()
		defer key.Close()
		return must(parabiont.NewVerifier(policy, key))
	}
	key := must(parabiont.LoadPrivateKey(filepath.Join(scene, "issuer.pem")))
	issuer := must(parabiont.NewIssuer(must(parabiont.LoadPolicy(policyFile)), key))
	verifier, standard := loadVerifier(), loadPeer(keyFile)
	store := cached(func(c call) *parabiont.Store { return must(parabiont.OpenStore(c.Words[0])) })
	receiver := cached(func(c call) *parabiont.Receiver {
		return must(parabiont.NewReceiver(verifier, store(c), nil))
	})
	use := func(capsule *parabiont.Capsule, err error) {
		readItems(must(capsule, err))
		check(capsule.Close())
	}

	return map[string]func(call){
		"peer-verify": func(c call) { standard.verify(c.data[0]) },
		"peer-jwt":    func(c call) { standard.verifyJWT(c.data[0]) },
		"bare-cgo":    func(c call) { bareCgo(c.data[0]) },
		"start-up":    func(call) { check(loadVerifier().Close()) },
		"verify":      func(c call) { use(verifier.Verify(c.data[0])) },
		"render": func(c call) {
			capsule := must(verifier.Verify(c.data[0]))
			must(capsule.Render(math.MaxInt))
			check(capsule.Close())
		},
		"inspect": func(c call) { must(parabiont.Inspect(c.data[0])) },
		"review":  func(c call) { must(parabiont.Approve(c.data[0], c.Words...)) },
		"pack":    func(c call) { must(issuer.Pack(c.data[0], c.data[1], nil)) },
		"parcel":  func(c call) { must(issuer.Parcel(c.data[0], nil)) },
		"renew":   func(c call) { must(issuer.Renew(c.data[0], nil)) },
		"notice":  func(c call) { must(issuer.Notice(c.data[0], nil)) },
		"publish": func(c call) { must(parabiont.Publish(c.data[0], c.Words[0], nil)) },
		"accept":  func(c call) { must(receiver(c).Accept(c.data[0], nil)) },
		"read":    func(c call) { use(receiver(c).Read(c.Words[1])) },
		"hand-over": func(c call) {
			check(receiver(c).HandOver(parabiont.HandOverOptions{BondID: c.Words[1]}, func(h parabiont.Handover) error {
				readItems(h.Capsule)
				return nil
			}))
		},
		"revoke":         func(c call) { must(store(c).Revoke(c.Words[1])) },
		"list":           func(c call) { must(store(c).Bonds(nil)) },
		"newest":         func(c call) { must(store(c).Newest(nil)) },
		"history":        func(c call) { must(store(c).History(nil)) },
		"verify-history": func(c call) { must(store(c).VerifyHistory(nil)) },
		"export-history": func(c call) { must(store(c).ExportHistory(c.Words[1])) },
		"backup":         func(c call) { must(store(c).Backup(c.Words[1])) },
		"prune": func(c call) {
			opened := must(parabiont.OpenStore(c.Words[0]))
			defer opened.Close()
			later := must(opened.At(time.Unix(must(strconv.ParseInt(c.Words[1], 10, 64)), 0)))
			defer later.Close()
			require(must(later.Prune()).Erased > 0, "nothing had expired")
		},
		"attest": func(c call) {
			node := must(parabiont.StartNode(store(c), "bench", key))
			require(len(must(node.Attest(nil)).Refreshed) > 0, "nothing was attested")
			check(node.Close())
		},
	}
}
