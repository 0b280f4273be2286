package parabiont

// #include <parabiont.h>
import "C"

// A Policy says what may travel, to whom and for how long. Sender and receiver must hold the same one.
// The fields describe it; changing them changes no decision.
type Policy struct {
	*handle[*C.parabiont_policy]
	PolicyDescription
}

func ownPolicy(ptr *C.parabiont_policy) (policy *Policy, err error) {
	policy = &Policy{handle: own(ptr, func(ptr *C.parabiont_policy) { C.parabiont_policy_free(ptr) })}
	if policy.PolicyDescription, err = policy.describe(); err != nil {
		return nil, err
	}
	return policy, nil
}

// Close frees the policy.
func (policy *Policy) Close() error { return policy.close() }
