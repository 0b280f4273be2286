package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"os"
	"time"
)

// The fields of claims are in sorted order, so that encoding/json writes the canonical form.
type claims struct {
	Audience     string `json:"audience"`
	BondID       string `json:"bond_id"`
	ExpiresAt    int64  `json:"expires_at"`
	IssuedAt     int64  `json:"issued_at"`
	PolicyDigest string `json:"policy_digest"`
	Purpose      string `json:"purpose"`
	State        []struct {
		ID    string `json:"id"`
		Kind  string `json:"kind"`
		Text  string `json:"text"`
		Topic string `json:"topic"`
	} `json:"state"`
	Version string `json:"version"`
}

func (c *claims) readItems() {
	now := time.Now().Unix()
	require(c.IssuedAt <= now && now < c.ExpiresAt, "expired")
	for _, item := range c.State {
		require(item.Text != "", "an item has no text")
	}
}

// A peer is what the standard library gives: the signature and the lease, with no schema, policy or screen.
type peer ed25519.PublicKey

func loadPeer(file string) peer {
	block, _ := pem.Decode(must(os.ReadFile(file)))
	return peer(must(x509.ParsePKIXPublicKey(block.Bytes)).(ed25519.PublicKey))
}

func (p peer) verify(envelope []byte) {
	var parsed struct {
		Capsule   claims `json:"capsule"`
		Signature []byte `json:"signature"`
	}
	check(json.Unmarshal(envelope, &parsed))
	canonical := bytes.NewBuffer(make([]byte, 0, len(envelope)))
	encoder := json.NewEncoder(canonical)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(&parsed.Capsule))
	canonical.Truncate(canonical.Len() - len("\n"))
	require(ed25519.Verify(ed25519.PublicKey(p), canonical.Bytes(), parsed.Signature), "bad signature")
	parsed.Capsule.readItems()
}

func (p peer) verifyJWT(token []byte) {
	first, last := bytes.IndexByte(token, '.'), bytes.LastIndexByte(token, '.')
	require(ed25519.Verify(ed25519.PublicKey(p), token[:last], fromBase64(token[last+1:])), "bad signature")
	var parsed claims
	check(json.Unmarshal(fromBase64(token[first+1:last]), &parsed))
	parsed.readItems()
}

func fromBase64(text []byte) []byte {
	raw := make([]byte, base64.RawURLEncoding.DecodedLen(len(text)))
	return raw[:must(base64.RawURLEncoding.Decode(raw, text))]
}
