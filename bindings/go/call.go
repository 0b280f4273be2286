package parabiont

// #cgo pkg-config: parabiont
// #include <parabiont.h>
import "C"

import (
	"reflect"
	"unsafe"
)

type status = C.parabiont_status

// A call holds the arguments that the library's functions have in common.
type call struct {
	options    *C.char
	optionsLen C.size_t
	out        *C.parabiont_buffer
	err        *C.parabiont_error
}

// run makes a call, with the options as JSON and the handles held open.
func run(options any, body func(*call) status, handles ...resource) error {
	var c call
	if options != nil {
		encoded, err := encode(options)
		if err != nil {
			return err
		}
		c.options, c.optionsLen = chars(encoded), size(encoded)
	}
	for _, h := range handles {
		if h == nil {
			continue
		}
		value := reflect.ValueOf(h)
		if value.IsNil() {
			return invalid("the %s is nil", value.Type().Elem().Name())
		}
		if !h.hold() {
			return invalid("the %s is closed", value.Type().Elem().Name())
		}
		defer h.release()
	}
	if body(&c) == C.PARABIONT_OK {
		return nil
	}
	defer C.parabiont_error_free(c.err)
	failure := new(Error)
	if err := decode(view(C.parabiont_error_json(c.err)), failure); err != nil {
		return err
	}
	return failure
}

// obtain runs a call that gives a pointer, and makes a value of that.
func obtain[P, T any](from func(P) (T, error), options any, body func(*call, *P) status, handles ...resource) (T, error) {
	var ptr P
	if err := run(options, func(c *call) status { return body(c, &ptr) }, handles...); err != nil {
		var none T
		return none, err
	}
	return from(ptr)
}

// fetch runs a call that fills a buffer, and returns a copy of that.
func fetch[T string | []byte](options any, body func(*call) status, handles ...resource) (result T, err error) {
	err = run(options, func(c *call) status {
		code := body(c)
		defer C.parabiont_buffer_free(c.out)
		if code == C.PARABIONT_OK {
			result = T(append([]byte(nil), view(C.parabiont_buffer_str(c.out))...))
		}
		return code
	}, handles...)
	return result, err
}

// answer runs a call that fills a buffer with JSON, and returns that as a T.
func answer[T any](options any, body func(*call) status, handles ...resource) (result T, err error) {
	encoded, err := fetch[[]byte](options, body, handles...)
	if err == nil {
		err = decode(encoded, &result)
	}
	return result, err
}

// copyPacked copies the result of packing, and frees it.
func copyPacked(ptr *C.parabiont_packed) (packed Packed, err error) {
	defer C.parabiont_packed_free(ptr)
	err = decode(view(C.parabiont_packed_json(ptr)), &packed)
	packed.Envelope = append([]byte(nil), view(C.parabiont_packed_envelope(ptr))...)
	return packed, err
}

// view is the library's own memory, valid as long as the handle that it came from.
func view(s C.parabiont_str) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(s.ptr)), s.len)
}

// chars lends the bytes to C without a copy: a string and a slice both begin with their data pointer.
func chars[T string | []byte](data T) *C.char { return *(**C.char)(unsafe.Pointer(&data)) }

func octets(data []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.Pointer(chars(data))) }

func size[T string | []byte](data T) C.size_t { return C.size_t(len(data)) }
