package parabiont

// #include <parabiont.h>
import "C"

import "unsafe"

// A PrivateKey is an Ed25519 private key. It is wiped once it and all that was built from it are closed.
type PrivateKey struct {
	*handle[*C.parabiont_private_key]
}

// GeneratePrivateKey makes a new key from the system's random source.
func GeneratePrivateKey() (*PrivateKey, error) {
	return newPrivateKey(func(c *call, out **C.parabiont_private_key) status {
		return C.parabiont_private_key_generate(out, &c.err)
	})
}

// ParsePrivateKey reads PKCS#8 PEM.
func ParsePrivateKey(pem []byte) (*PrivateKey, error) {
	return newPrivateKey(func(c *call, out **C.parabiont_private_key) status {
		return C.parabiont_private_key_parse(chars(pem), size(pem), out, &c.err)
	})
}

// LoadPrivateKey reads a file of PKCS#8 PEM.
func LoadPrivateKey(file string) (*PrivateKey, error) {
	return newPrivateKey(func(c *call, out **C.parabiont_private_key) status {
		return C.parabiont_private_key_load(chars(file), size(file), out, &c.err)
	})
}

// PrivateKeyFromRaw takes an ed25519.PrivateKey, or its 32-byte seed.
func PrivateKeyFromRaw(raw []byte) (*PrivateKey, error) {
	return newPrivateKey(func(c *call, out **C.parabiont_private_key) status {
		return C.parabiont_private_key_from_raw((*C.uint8_t)(unsafe.Pointer(chars(raw))), size(raw), out, &c.err)
	})
}

func newPrivateKey(body func(*call, **C.parabiont_private_key) status) (*PrivateKey, error) {
	var ptr *C.parabiont_private_key
	if err := run(nil, func(c *call) status { return body(c, &ptr) }); err != nil {
		return nil, err
	}
	return &PrivateKey{own(ptr, func(ptr *C.parabiont_private_key) { C.parabiont_private_key_free(ptr) })}, nil
}

// PublicKey returns the public half.
func (k *PrivateKey) PublicKey() (*PublicKey, error) {
	return newPublicKey(func(c *call, out **C.parabiont_public_key) status {
		return C.parabiont_private_key_public_key(k.ptr, out, &c.err)
	}, k)
}

// ToPEM returns the secret as PKCS#8 PEM. That copy is yours to wipe.
func (k *PrivateKey) ToPEM() ([]byte, error) {
	return fetch(nil, func(c *call) status { return C.parabiont_private_key_to_pem(k.ptr, &c.out, &c.err) }, k)
}

// KeyFiles says where a key was saved.
type KeyFiles struct {
	PrivateKey  string `json:"private_key"`
	PublicKey   string `json:"public_key"`
	Fingerprint string `json:"fingerprint"`
}

// Save writes issuer.pem and issuer.pub.pem into a folder, with mode 0600, never overwriting.
func (k *PrivateKey) Save(folder string) (KeyFiles, error) {
	return answer[KeyFiles](nil, func(c *call) status {
		return C.parabiont_private_key_save(k.ptr, chars(folder), size(folder), &c.out, &c.err)
	}, k)
}

// Close frees the key.
func (k *PrivateKey) Close() error { return k.close() }

// withIdentity adds an account key to the handles of a call, where nil means that there is none.
func withIdentity(identity *PrivateKey, handles ...resource) []resource {
	if identity == nil {
		return handles
	}
	return append(handles, identity)
}

func (k *PrivateKey) ptrOrNil() *C.parabiont_private_key {
	if k == nil {
		return nil
	}
	return k.ptr
}

// A PublicKey is an Ed25519 public key.
type PublicKey struct {
	*handle[*C.parabiont_public_key]

	Fingerprint string // The SHA-256 of the key, as 64 hex digits.
}

// ParsePublicKey reads SPKI PEM.
func ParsePublicKey(pem []byte) (*PublicKey, error) {
	return newPublicKey(func(c *call, out **C.parabiont_public_key) status {
		return C.parabiont_public_key_parse(chars(pem), size(pem), out, &c.err)
	})
}

// LoadPublicKey reads a file of SPKI PEM.
func LoadPublicKey(file string) (*PublicKey, error) {
	return newPublicKey(func(c *call, out **C.parabiont_public_key) status {
		return C.parabiont_public_key_load(chars(file), size(file), out, &c.err)
	})
}

// PublicKeyFromRaw takes an ed25519.PublicKey.
func PublicKeyFromRaw(raw []byte) (*PublicKey, error) {
	return newPublicKey(func(c *call, out **C.parabiont_public_key) status {
		return C.parabiont_public_key_from_raw((*C.uint8_t)(unsafe.Pointer(chars(raw))), size(raw), out, &c.err)
	})
}

func newPublicKey(body func(*call, **C.parabiont_public_key) status, from ...resource) (*PublicKey, error) {
	var ptr *C.parabiont_public_key
	if err := run(nil, func(c *call) status { return body(c, &ptr) }, from...); err != nil {
		return nil, err
	}
	fingerprint, err := fetch(nil, func(c *call) status {
		return C.parabiont_public_key_fingerprint(ptr, &c.out, &c.err)
	})
	h := own(ptr, func(ptr *C.parabiont_public_key) { C.parabiont_public_key_free(ptr) })
	if err != nil {
		return nil, err
	}
	return &PublicKey{h, string(fingerprint)}, nil
}

// ToPEM returns the key as SPKI PEM.
func (k *PublicKey) ToPEM() ([]byte, error) {
	return fetch(nil, func(c *call) status { return C.parabiont_public_key_to_pem(k.ptr, &c.out, &c.err) }, k)
}

// Close frees the key.
func (k *PublicKey) Close() error { return k.close() }
