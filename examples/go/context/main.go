// Context prints what a home's peers have shared. An agent reads this before each model call.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"parabiont"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: context HOME")
	}
	home, err := parabiont.OpenHome(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer home.Close()
	live, err := home.Context(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(live.Text)
}
