package parabiont

// #include <parabiont.h>
import "C"

import "time"

// A Policy says what may travel, to whom and for how long. Sender and receiver must hold the same one.
// The fields describe it; changing them changes no decision.
type Policy struct {
	*handle[*C.parabiont_policy]

	Digest   string        `json:"digest"`
	PolicyID string        `json:"policy_id"`
	Audience string        `json:"audience"`
	Purpose  string        `json:"purpose"`
	Lease    time.Duration `json:"lease_seconds"`
}

// ParsePolicy reads an axionorm/v0.1 policy in YAML or JSON.
func ParsePolicy(document []byte) (*Policy, error) {
	return newPolicy(func(c *call, out **C.parabiont_policy) status {
		return C.parabiont_policy_parse(chars(document), size(document), out, &c.err)
	})
}

// LoadPolicy reads a policy file.
func LoadPolicy(file string) (*Policy, error) {
	return newPolicy(func(c *call, out **C.parabiont_policy) status {
		return C.parabiont_policy_load(chars(file), size(file), out, &c.err)
	})
}

// StarterPolicy returns a commented policy in YAML, to be edited.
func StarterPolicy(audience, purpose string) ([]byte, error) {
	return fetch(fields{"audience": audience, "purpose": purpose}, func(c *call) status {
		return C.parabiont_policy_starter(c.options, c.optionsLen, &c.out, &c.err)
	})
}

func newPolicy(body func(*call, **C.parabiont_policy) status, from ...resource) (*Policy, error) {
	var ptr *C.parabiont_policy
	if err := run(nil, func(c *call) status { return body(c, &ptr) }, from...); err != nil {
		return nil, err
	}
	policy, err := answer[Policy](nil, func(c *call) status {
		return C.parabiont_policy_describe(ptr, &c.out, &c.err)
	})
	policy.handle = own(ptr, func(ptr *C.parabiont_policy) { C.parabiont_policy_free(ptr) })
	if err != nil {
		return nil, err
	}
	return &policy, nil
}

// A ToolCall is what a model asks to do.
type ToolCall struct {
	Tool  Tool   `json:"tool"`
	Bytes int    `json:"bytes"`          // How many bytes the call moves.
	Path  string `json:"path,omitempty"` // The file to read or write. Only its extension is judged.
}

// CheckTool returns nil if the policy allows the call, and else refuses with [ReasonToolDenied].
func (p *Policy) CheckTool(toolCall ToolCall) error {
	return run(toolCall, func(c *call) status {
		return C.parabiont_policy_check_tool(p.ptr, c.options, c.optionsLen, &c.err)
	}, p)
}

// SelectOptions are the options of [Policy.Select].
type SelectOptions struct {
	Strict bool `json:"strict,omitempty"` // Fail if an item that the review approves is withheld.
}

// A Selection is what packing would send and withhold.
type Selection struct {
	Items    []string   `json:"items"` // The ids of the items that would travel.
	Withheld []Withheld `json:"withheld"`
}

// Withheld names an item that does not travel, and the first rule that it fails.
type Withheld struct {
	ID     string         `json:"id"`
	Reason WithholdReason `json:"reason"`
}

// Select says what packing would do, without a key.
func (p *Policy) Select(candidate, review []byte, options *SelectOptions) (Selection, error) {
	return answer[Selection](options, func(c *call) status {
		return C.parabiont_policy_select(p.ptr, chars(candidate), size(candidate), chars(review), size(review),
			c.options, c.optionsLen, &c.out, &c.err)
	}, p)
}

// Close frees the policy.
func (p *Policy) Close() error { return p.close() }
