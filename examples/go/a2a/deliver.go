package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	"parabiont"
)

// Following a redirect would send the notes to an address that nobody has trusted.
var client = http.Client{
	Timeout:       30 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// keepDelivering gives each thing that waits a goroutine, so that a peer that is down holds up no other.
func keepDelivering(ctx context.Context, home *parabiont.Home) {
	var underWay sync.Map
	for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
		waiting, err := home.Outgoing(ctx)
		if err != nil {
			log.Print(err)
		}
		for _, outgoing := range waiting {
			if _, begun := underWay.LoadOrStore(outgoing.ID, true); begun {
				continue
			}
			go func(outgoing parabiont.Outgoing) {
				defer underWay.Delete(outgoing.ID)
				if err := home.Delivered(ctx, outgoing.ID, problemWith(ctx, outgoing)); err != nil {
					log.Print(err)
				}
			}(outgoing)
		}
	}
}

// problemWith sends every object, and returns "" if the peer has taken any.
func problemWith(ctx context.Context, outgoing parabiont.Outgoing) (problem string) {
	taken := false
	for _, object := range outgoing.Objects {
		if err := send(ctx, object, outgoing); err != nil {
			problem = err.Error()
		} else {
			taken = true
		}
	}
	if taken {
		return ""
	}
	return problem
}

// send fails unless the peer has this object, has something newer, or has closed the line.
func send(ctx context.Context, object string, outgoing parabiont.Outgoing) error {
	request := call{JSONRPC: "2.0", ID: json.RawMessage("1"), Method: "message/send"}
	request.Params.Message = newMessage("user", part{Kind: "data", Data: json.RawMessage(object)})
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, outgoing.Address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("X-A2A-Extensions", extension)
	if outgoing.HomeID != "" {
		post.Header.Set(homeHeader, outgoing.HomeID)
	}
	answered, err := client.Do(post)
	if err != nil {
		return err
	}
	defer answered.Body.Close()

	var wrapped response
	var said reply
	if json.NewDecoder(io.LimitReader(answered.Body, maxBodyBytes)).Decode(&wrapped) != nil ||
		json.Unmarshal([]byte(wrapped.Result.Parts[0].Text), &said) != nil {
		return fmt.Errorf("the peer gave no usable answer, with HTTP %d", answered.StatusCode)
	}
	switch {
	case said.Accepted, said.Replay, said.Cause == parabiont.ReasonSuperseded, said.Cause == parabiont.ReasonRevoked:
		return nil
	case said.Retry:
		return fmt.Errorf("the peer asks for another try")
	case said.Cause != "":
		return fmt.Errorf("the peer refused it as %q", said.Cause)
	}
	return fmt.Errorf("the peer refused it, and may not trust this home's key")
}
