// A2a serves a home over A2A 0.3 with net/http alone: it takes what arrives, and delivers what waits for
// the peers that have a URL. Its peers may be this program or `parabiont serve`.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"parabiont"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: a2a HOME HOST:PORT")
	}
	home, err := parabiont.OpenHome(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	described, err := home.Describe()
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	url := fmt.Sprintf("http://%s/", listener.Addr())
	fmt.Println("Listening at", url)

	// A home is safe to kill at any moment, so nothing here needs shutting down.
	ctx := context.Background()
	go func() { log.Fatal(home.Run(ctx)) }()
	go keepDelivering(ctx, home)
	server := http.Server{Handler: handler(home, described.ID, url), ReadTimeout: 30 * time.Second}
	log.Fatal(server.Serve(listener))
}
