package main

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"

	"parabiont"
)

const (
	extension    = "https://github.com/amiencoy/parabiont-protocol/context-carrier/v0.1"
	homeHeader   = "Parabiont-Home" // The id of the home that a request is meant for.
	maxBodyBytes = 4 << 20
)

// A call is a JSON-RPC request. Its message has one data part, the signed object.
type call struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  struct {
		Message message `json:"message"`
	} `json:"params"`
}

// A response has a message with one text part, the reply as JSON.
type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  message         `json:"result"`
}

type message struct {
	Kind      string `json:"kind"`
	MessageID string `json:"messageId"`
	Role      string `json:"role"`
	// An array, so that a request with a million parts does not get a million values made for it.
	Parts [1]part `json:"parts"`
}

type part struct {
	Kind string          `json:"kind"`
	Text string          `json:"text,omitempty"`
	Data json.RawMessage `json:"data,omitempty"` // Raw, so that only the library parses it.
}

type reply struct {
	Accepted bool             `json:"accepted"`
	BondID   string           `json:"bond_id"`
	Items    int              `json:"items"`
	Reason   parabiont.Reason `json:"reason,omitempty"`
	Cause    parabiont.Reason `json:"cause,omitempty"`
	Replay   bool             `json:"replay,omitempty"`
	Retry    bool             `json:"retry,omitempty"`
}

func newMessage(role string, only part) message {
	var id [16]byte
	if _, err := rand.Read(id[:]); err != nil {
		panic(err)
	}
	return message{Kind: "message", MessageID: hex.EncodeToString(id[:]), Role: role, Parts: [1]part{only}}
}
