package parabiont

// #include <parabiont.h>
import "C"

import "encoding/json"

// A Feature is a part of the library that a build may lack.
type Feature uint32

// The features.
const (
	FeatureStore    Feature = C.PARABIONT_FEATURE_STORE    // The store, receiver and node.
	FeaturePostgres Feature = C.PARABIONT_FEATURE_POSTGRES // A store can be on PostgreSQL.
)

// Version returns the release of the library that is loaded, such as "0.1.0".
func Version() string { return C.GoString(C.parabiont_version()) }

// Features returns the feature bits of the library that is loaded.
func Features() Feature { return Feature(C.parabiont_features()) }

// Visible returns text with each invisible character written as <U+001B>, for reviewers and terminals.
func Visible(text string) (string, error) {
	shown, err := fetch(nil, func(c *call) status {
		return C.parabiont_visible(chars(text), size(text), &c.out, &c.err)
	})
	return string(shown), err
}

// Schema returns the JSON Schema of a kind of document.
func Schema(kind SchemaKind) (json.RawMessage, error) {
	return fetch(fields{"kind": kind}, func(c *call) status {
		return C.parabiont_schema(c.options, c.optionsLen, &c.out, &c.err)
	})
}

// An Inspection is what an object says of itself. Nothing in it has been checked.
type Inspection struct {
	VerificationState Class           `json:"verification_state"` // Always [ErrUnknown].
	StoppedAt         Progress        `json:"stopped_at"`
	Reason            Reason          `json:"reason"`
	Message           string          `json:"message"`
	ObjectType        ObjectType      `json:"object_type"`
	Name              string          `json:"name"` // The name that it would be published under.
	ContentDigest     string          `json:"content_digest"`
	Claimed           json.RawMessage `json:"claimed"` // The object itself.

	// Whether a parcel's signatures fit the keys that it carries, as a forger's can. Nil if it carries none.
	InternallyConsistent *bool `json:"internally_consistent"`
}

// Inspect reads any signed object without a key.
func Inspect(object []byte) (Inspection, error) {
	return answer[Inspection](nil, func(c *call) status {
		return C.parabiont_inspect(chars(object), size(object), &c.out, &c.err)
	})
}
