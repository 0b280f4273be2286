// Receiver watches a delivery folder until its standard input closes.
//
//	receiver DIR POLICY PUBLIC_KEY STORE
//
// After each object it prints "read <bond id> <item count>" for the latest of the object's line, or
// "refused <reason>".
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"parabiont"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: receiver DIR POLICY PUBLIC_KEY STORE")
	}
	policy, key := must(parabiont.LoadPolicy(os.Args[2])), must(parabiont.LoadPublicKey(os.Args[3]))
	store := must(parabiont.CreateStore(os.Args[4]))
	defer store.Close()
	receiver := must(parabiont.NewReceiver(must(parabiont.NewVerifier(policy, key)), store, nil))
	defer receiver.Close()

	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		io.Copy(io.Discard, os.Stdin)
	}()
	err := receiver.Watch(ctx, os.Args[1], func(file parabiont.Handled) error {
		_, err := fmt.Println(report(receiver, file))
		return err
	})
	if !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func report(receiver *parabiont.Receiver, file parabiont.Handled) string {
	if file.Err != nil {
		return fmt.Sprint("refused ", parabiont.ReasonOf(file.Err))
	}
	capsule, err := receiver.ReadLatest(file.Decision.BondID)
	if err != nil {
		return fmt.Sprint("refused ", parabiont.ReasonOf(err))
	}
	defer capsule.Close()
	return fmt.Sprintf("read %s %d", capsule.BondID, len(capsule.State))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
