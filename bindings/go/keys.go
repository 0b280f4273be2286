package parabiont

// #include <parabiont.h>
import "C"

// A PublicKey is an Ed25519 public key.
type PublicKey struct {
	*handle[*C.parabiont_public_key]

	Fingerprint string // The SHA-256 of the key, as 64 hex digits.
}

func ownPublicKey(ptr *C.parabiont_public_key) (key *PublicKey, err error) {
	key = &PublicKey{handle: own(ptr, func(ptr *C.parabiont_public_key) { C.parabiont_public_key_free(ptr) })}
	if key.Fingerprint, err = key.fingerprint(); err != nil {
		return nil, err
	}
	return key, nil
}

// Close frees the key.
func (key *PublicKey) Close() error { return key.close() }

// ifGiven is for an account key, where nil means that there is none.
func (key *PrivateKey) ifGiven() resource {
	if key == nil {
		return nil
	}
	return key
}

func (key *PrivateKey) ptrOrNil() *C.parabiont_private_key {
	if key == nil {
		return nil
	}
	return key.ptr
}

func (key *PublicKey) ifGiven() resource {
	if key == nil {
		return nil
	}
	return key
}

func (key *PublicKey) ptrOrNil() *C.parabiont_public_key {
	if key == nil {
		return nil
	}
	return key.ptr
}
